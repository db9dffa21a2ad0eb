package kafka

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/group"
)

func describeGroups(c *call, req *kmsg.DescribeGroupsRequest, resp *kmsg.DescribeGroupsResponse) {
	for _, id := range distinct(req.Groups) {
		out := kmsg.NewDescribeGroupsResponseGroup()
		g, code, message := c.describeGroup(id, group.Classic)
		out.Group, out.State, out.ProtocolType = id, string(g.State), g.ProtocolType
		out.ErrorCode, out.ErrorMessage = code, message
		if code == kerr.GroupIDNotFound.Code {
			out.State = "Dead"
			if req.Version < 6 {
				out.ErrorCode = 0
			}
		}
		if req.IncludeAuthorizedOperations && out.ErrorCode == 0 {
			out.AuthorizedOperations = groupOperations()
		}
		// Kafka tells of the protocol only once it is settled.
		if g.State == group.Stable {
			out.Protocol = g.Protocol
		}
		for _, m := range g.Members {
			member := kmsg.DescribeGroupsResponseGroupMember{
				MemberID: m.ID, InstanceID: nullIfEmpty(m.InstanceID), ClientID: m.ClientID, ClientHost: memberHost(m), MemberAssignment: m.Assignment,
			}
			if g.State == group.Stable {
				member.ProtocolMetadata = m.Metadata
			}
			out.Members = append(out.Members, member)
		}
		resp.Groups = append(resp.Groups, out)
	}
}
