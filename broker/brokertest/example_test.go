package brokertest_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"testing"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
)

func ExampleNew() {
	t := new(exampleT) // In a test, this is its *testing.T.
	defer t.end()

	b := brokertest.New(t)
	b.Maprcli("stream create -path /shop -ttl 604800")
	b.Publish("/shop:orders", "old")
	b.Advance(6 * brokertest.Day)
	b.Publish("/shop:orders", "recent")
	b.Advance(2 * brokertest.Day)
	fmt.Println(b.Values("/shop:orders"))
	// Output: [recent]
}

func ExampleBroker_AddFault() {
	t := new(exampleT) // In a test, this is its *testing.T.
	defer t.end()

	b := brokertest.New(t)
	dropped := b.AddFault(brokertest.Fault{Request: "produce", DropReply: true, Times: 1})
	b.Publish("orders", "tea") // It is sent twice, by an idempotent producer.
	fmt.Println(dropped.Hits(), b.Values("orders"))
	// Output: 1 [tea]
}

// exampleT stands in for a test, which an example does not have.
type exampleT struct {
	testing.TB
	cleanups []func()
}

func (*exampleT) Helper()                           {}
func (*exampleT) Failed() bool                      { return false }
func (*exampleT) Output() io.Writer                 { return os.Stderr }
func (*exampleT) Errorf(format string, args ...any) { log.Panicf(format, args...) }
func (*exampleT) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
func (t *exampleT) Cleanup(f func())                { t.cleanups = append(t.cleanups, f) }

func (t *exampleT) end() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}
