package limits_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/tests/internal/process"
)

// The tests here try each stated limit exactly, and then one past it.

func (t *trial) gives(err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestBatchSize(t *testing.T) {
	tr := startTrial(t, 400)
	s := tr.dial()
	tr.must(s.produce(batchOf(32*mebibyte-batchHeaderSize, kgo.NoCompression())))
	tr.gives(s.produce(batchOf(32*mebibyte-batchHeaderSize+1, kgo.NoCompression())), kerr.MessageTooLarge)
}

func TestDecompressedSize(t *testing.T) {
	tr := startTrial(t, 500)
	s := tr.dial()
	tr.must(s.produce(batchOf(256*mebibyte, kgo.ZstdCompression())))
	tr.gives(s.produce(batchOf(256*mebibyte+1, kgo.ZstdCompression())), kerr.MessageTooLarge)
}

func TestRequestSize(t *testing.T) {
	tr := startTrial(t, 600)
	for limit, padded := range map[int]func([]byte) kmsg.Request{
		100 * mebibyte: func(padding []byte) kmsg.Request { return produceRequest(padding) },
		8 * mebibyte: func(padding []byte) kmsg.Request {
			return &kmsg.SyncGroupRequest{GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberAssignment: padding}}}
		},
	} {
		room := limit + 4 - len(frameOf(padded(nil)))
		tr.must(tr.dial().exchange(frameOf(padded(make([]byte, room))), io.Discard))
		// The refusal does not wait for the rest.
		tr.must(tr.dial().hangsUp(frameOf(padded(make([]byte, room+1)))[:8]))
		tr.logs(fmt.Sprintf("a request of %d bytes exceeds the limit of %d", limit+1, limit))
	}
}

func TestTopicSize(t *testing.T) {
	tr := startTrial(t, 100)
	tr.createTopics(4096, strings.Repeat("n", 249))
	_, err := tr.admin.CreateTopic(t.Context(), 4097, 1, nil, "wide")
	tr.gives(err, kerr.InvalidPartitions)
	_, err = tr.admin.CreateTopic(t.Context(), 1, 1, nil, strings.Repeat("n", 250))
	tr.gives(err, kerr.InvalidTopicException)
	grown, err := tr.admin.UpdatePartitions(t.Context(), 4097, topic)
	tr.must(err)
	tr.gives(grown.Error(), kerr.InvalidPartitions)
}

// refuses runs a command that must fail with a message that holds the given text.
func (t *trial) refuses(text, program string, args ...string) {
	t.Helper()
	if _, err := process.Output(t.broker.Command(program, args...)); err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("%s gave %.500v, and should say %q", program, err, text)
	}
}

func TestACESize(t *testing.T) {
	tr := startTrial(t, 100)
	edit := func(ace string) []string { return []string{"stream", "edit", "-path", "/default", "-copyperm", ace} }
	long := strings.Repeat("u:a|", 16<<10-1) + "u:ab"
	deep := strings.Repeat("(", 64) + "u:a" + strings.Repeat(")", 64)
	process.Run(t, tr.broker.Command("maprcli", edit(long)...))
	process.Run(t, tr.broker.Command("maprcli", edit(deep)...))
	tr.refuses("the limit is 65536", "maprcli", edit(long+"c")...)
	tr.refuses("64", "maprcli", edit("("+deep+")")...)
}

func TestDocumentSize(t *testing.T) {
	tr := startTrial(t, 100)
	const document = "asyncapi: 2.6.0\nchannels:\n  declared: {bindings: {kafka: {partitions: 2}}}\n#"
	path := filepath.Join(t.TempDir(), "topics.yaml")
	text := []byte(document + strings.Repeat("x", 16*mebibyte-len(document)))
	tr.must(os.WriteFile(path, text, 0o600))
	process.Run(t, tr.broker.Command("rivulet", "apply", path))
	tr.must(os.WriteFile(path, append(text, 'x'), 0o600))
	tr.refuses("16 MiB", "rivulet", "apply", path)
}
