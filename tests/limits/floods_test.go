package limits_test

import (
	"bufio"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var floodSize = flag.Int("flood", 100_000, "how many groups or producer ids a flood asks for; at least 90,000")

// flood sends numbered requests without waiting for their answers, and counts the outcomes.
func flood[Response kmsg.Response](t *trial, count int, request func(n int) kmsg.Request, code func(Response) int16) map[error]int {
	s := t.dial()
	sent := make(chan error, 1)
	go func() {
		out := bufio.NewWriter(s)
		for n := range count {
			_, _ = out.Write(frameOf(request(n))) // Flush reports a failure.
		}
		sent <- out.Flush()
	}()
	outcomes, in, kind := map[error]int{}, bufio.NewReader(s), request(0)
	for range count {
		response, err := receive[Response](in, kind)
		t.must(err)
		outcomes[kerr.ErrorForCode(code(response))]++
	}
	t.must(<-sent)
	return outcomes
}

func (t *trial) all(outcomes map[error]int, want ...error) {
	t.Helper()
	for got, count := range outcomes {
		if !slices.Contains(want, got) {
			t.Errorf("%d requests gave %v", count, got)
		}
	}
}

// newcomerJoins checks that a flood has not locked others out of groups.
func (t *trial) newcomerJoins() {
	t.Helper()
	response, err := ask[*kmsg.JoinGroupResponse](t.dial(), joinRequest(3, "newcomer"))
	t.must(err)
	t.hasCode(response.ErrorCode, nil)
}

func joinRequest(version int16, group string) *kmsg.JoinGroupRequest {
	return &kmsg.JoinGroupRequest{
		Version: version, Group: group, SessionTimeoutMillis: 30 * 60_000, RebalanceTimeoutMillis: 60_000,
		ProtocolType: "consumer", Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range"}},
	}
}

func joinCode(r *kmsg.JoinGroupResponse) int16 { return r.ErrorCode }

func TestFloodOfProvisionalTopics(t *testing.T) {
	tr := startTrial(t, 120)
	tr.all(flood(tr, *floodSize/200, func(n int) kmsg.Request { return metadataRequest(numbered(fmt.Sprint("made-up-", n, "-"), 1000)) },
		func(r *kmsg.MetadataResponse) int16 { return r.Topics[999].ErrorCode }), nil)
	listed, err := tr.admin.ListTopics(t.Context())
	if tr.must(err); len(listed) != 2 {
		t.Errorf("%d topics are listed", len(listed))
	}
}

func TestFloodOfJoinsThatAreNeverCompleted(t *testing.T) {
	tr := startTrial(t, 150)
	tr.all(flood(tr, *floodSize, func(n int) kmsg.Request { return joinRequest(5, fmt.Sprint("group-", n)) }, joinCode), kerr.MemberIDRequired)
	tr.newcomerJoins()
}

func TestFloodOfGroupsWithMembers(t *testing.T) {
	tr := startTrial(t, 500)
	outcomes := flood(tr, *floodSize, func(n int) kmsg.Request { return joinRequest(3, fmt.Sprint("group-", n)) }, joinCode)
	if tr.all(outcomes, nil, kerr.GroupMaxSizeReached); outcomes[nil] < 50_000 || outcomes[kerr.GroupMaxSizeReached] == 0 {
		t.Errorf("about 60,000 members should be admitted, and the rest refused: %v", outcomes)
	}
}

func TestFloodOfProducerIDs(t *testing.T) {
	tr := startTrial(t, 100)
	tr.all(flood(tr, *floodSize, func(int) kmsg.Request { return &kmsg.InitProducerIDRequest{} }, initCode), nil)
}

func TestFloodOfTransactionalIDs(t *testing.T) {
	tr := startTrial(t, 170)
	outcomes := flood(tr, *floodSize*3/2, func(n int) kmsg.Request {
		return &kmsg.InitProducerIDRequest{TransactionalID: new(fmt.Sprint("id-", n)), TransactionTimeoutMillis: 60_000}
	}, initCode)
	if tr.all(outcomes, nil, kerr.PolicyViolation); outcomes[nil] < 120_000 || outcomes[kerr.PolicyViolation] == 0 {
		t.Errorf("about 120,000 ids should be admitted, and the rest refused: %v", outcomes)
	}
}

func initCode(r *kmsg.InitProducerIDResponse) int16 { return r.ErrorCode }

func TestFloodOfProducersThatWriteOnce(t *testing.T) {
	tr := startTrial(t, 250)
	record := (&kmsg.Record{Length: 6}).AppendTo(nil)
	tr.all(flood(tr, *floodSize, func(n int) kmsg.Request {
		return produceRequest(sealed(kmsg.RecordBatch{Magic: 2, ProducerID: int64(1000 + n), NumRecords: 1, Records: record}))
	}, func(r *kmsg.ProduceResponse) int16 { return r.Topics[0].Partitions[0].ErrorCode }), nil)
}
