package kafka

func adminAPIs() []*api {
	return []*api{
		serves(4, describeConfigs),
		serves(2, alterConfigs),
		serves(1, incrementalAlterConfigs),
		serves(1, listConfigResources),
		serves(2, deleteRecords),
		serves(2, describeCluster),
		serves(5, describeLogDirs),
		serves(0, describeTopicPartitions),
		serves(4, offsetForLeaderEpoch),
		serves(2, electLeaders),
		serves(0, listPartitionReassignments),
	}
}
