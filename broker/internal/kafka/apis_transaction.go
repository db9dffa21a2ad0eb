package kafka

func transactionAPIs() []*api { return nil }
