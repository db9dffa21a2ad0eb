package kafka_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
)

// rig is a broker with a topic "orders" of two partitions, and an admin client.
type rig struct {
	*testing.T
	broker *brokertest.Broker
	ctx    context.Context
	client *kgo.Client
	admin  *kadm.Client
}

func newRig(t *testing.T, options ...brokertest.Option) *rig {
	r := openRig(t, options...)
	r.createTopic("orders", 2, nil)
	return r
}

func openRig(t *testing.T, options ...brokertest.Option) *rig {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return (&rig{T: t, broker: brokertest.New(t, options...), ctx: ctx}).with()
}

// with returns the rig with a client that has other options.
func (r rig) with(options ...kgo.Opt) *rig {
	r.client = r.broker.Kafka(append(options, kgo.ProducerLinger(0), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	r.admin = kadm.NewClient(r.client)
	return &r
}

func (r rig) as(user string) *rig {
	r.broker = r.broker.As(user)
	return r.with()
}

// upTo limits the version of one kind of request.
func (r *rig) upTo(key kmsg.Key, version int16) *rig {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(int16(key), version)
	return r.with(kgo.MaxVersions(versions))
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// prints compares values as they print.
func (r *rig) prints(got, want any) {
	r.Helper()
	r.equal("the result", fmt.Sprint(got), fmt.Sprint(want))
}

func (r *rig) hasCode(what string, code int16, want error) {
	r.Helper()
	r.equal(what, kerr.ErrorForCode(code), want)
}

// send makes a request as it is, with none of the client's routing or retries.
func (r *rig) send(request kmsg.Request) kmsg.Response {
	r.Helper()
	response, err := r.client.SeedBrokers()[0].Request(r.ctx, request)
	r.must(err)
	return response
}

func (r *rig) createTopic(name string, partitions int32, settings map[string]*string) {
	r.Helper()
	_, err := r.admin.CreateTopic(r.ctx, partitions, 1, settings, name)
	r.must(err)
}

func (r *rig) publish(topic string, partition int32, value string) error {
	return r.client.ProduceSync(r.ctx, &kgo.Record{Topic: topic, Partition: partition, Value: []byte(value)}).FirstErr()
}

// committedValues returns what a read_committed consumer can see of a partition now.
func (r *rig) committedValues(topic string, partition int32) string {
	r.Helper()
	from := kmsg.NewFetchRequestTopicPartition()
	from.Partition, from.PartitionMaxBytes = partition, 1<<20
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel, request.Topics = 1, []kmsg.FetchRequestTopic{{Topic: topic, Partitions: []kmsg.FetchRequestTopicPartition{from}}}
	response := r.upTo(kmsg.Fetch, 12).send(request).(*kmsg.FetchResponse)
	fetched, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{IsolationLevel: kgo.ReadCommitted()},
		&response.Topics[0].Partitions[0], kgo.DefaultDecompressor(), nil)
	r.must(fetched.Err)
	var values []string
	for _, record := range fetched.Records {
		values = append(values, string(record.Value))
	}
	return strings.Join(values, " ")
}
