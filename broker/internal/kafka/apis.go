package kafka

import (
	"slices"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// api is one kind of request, served at every version from 0 to maxVersion.
// librdkafka detects features by the old versions.
type api struct {
	key        kmsg.Key
	maxVersion int16
	// handle fills in the call's response.
	handle func(*call)
	served atomic.Int64
}

func allAPIs() []*api {
	return slices.Concat([]*api{
		serves(5, apiVersions),
		serves(13, metadata),
		serves(13, produce),
		serves(18, fetch),
		serves(11, listOffsets),
		serves(7, createTopics),
		serves(6, deleteTopics),
		serves(3, createPartitions),
	}, groupAPIs(), transactionAPIs(), adminAPIs(), saslAPIs())
}

func serves[Request kmsg.Request, Response kmsg.Response](maxVersion int16, handle func(*call, Request, Response)) *api {
	var request Request
	return &api{key: kmsg.Key(request.Key()), maxVersion: maxVersion, handle: func(c *call) {
		handle(c, c.request.(Request), c.response.(Response))
	}}
}

func indexAPIs() []*api {
	byKey := make([]*api, kmsg.MaxKey+1)
	for _, a := range allAPIs() {
		byKey[a.key] = a
	}
	return byKey
}
