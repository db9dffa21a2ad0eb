package kafka_test

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/internal/docstest"
)

func TestProtocolPageListsWhatIsAdvertised(t *testing.T) {
	table := "\n| Key | Request | Versions |\n|---|---|---|\n"
	for _, a := range openRig(t).dial().ask(0, kmsg.NewPtrApiVersionsRequest()).(*kmsg.ApiVersionsResponse).ApiKeys {
		table += fmt.Sprintf("| %d | %s | %d to %d |\n", a.ApiKey, kmsg.NameForKey(a.ApiKey), a.MinVersion, a.MaxVersion)
	}
	docstest.Check(t, "../../../docs/protocol.md", "go test ./broker/internal/kafka -run ProtocolPage -update-docs", table)
}
