package kafka

import (
	"reflect"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// FuzzProduceEntries checks that the count made before decoding misses nothing that decoding finds.
func FuzzProduceEntries(f *testing.F) {
	const versions = 14
	for version := range int16(versions) {
		partitions := []kmsg.ProduceRequestTopicPartition{{Records: []byte("records")}, {Partition: 1}}
		partitions[0].UnknownTags.Set(5, []byte("tag"))
		request := kmsg.ProduceRequest{Version: version, TransactionID: new("id"), Topics: []kmsg.ProduceRequestTopic{
			{Topic: "a", Partitions: partitions}, {Topic: "b", Partitions: partitions},
		}}
		f.Add(uint8(version), request.AppendTo(nil))
	}
	f.Fuzz(func(t *testing.T, version uint8, body []byte) {
		request := &kmsg.ProduceRequest{Version: int16(version % versions)}
		counted := produceEntries(request, body)
		if request.ReadFrom(body) != nil {
			return
		}
		// Only a tag that is repeated is counted more often than it is kept.
		if decoded := entriesIn(reflect.ValueOf(request)); counted < decoded || !request.IsFlexible() && counted != decoded {
			t.Errorf("counted %d entries, and decoded %d", counted, decoded)
		}
	})
}
