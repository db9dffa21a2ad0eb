package kafka

import "github.com/twmb/franz-go/pkg/kmsg"

func addOffsetsToTxn(c *call, req *kmsg.AddOffsetsToTxnRequest, resp *kmsg.AddOffsetsToTxnResponse) {
	err := c.session.AddGroupToTransaction(transactionCaller(req.TransactionalID, req.ProducerID, req.ProducerEpoch, false), req.Group)
	resp.ErrorCode = c.refuse(c.fencedSince(2, err))
}
