package fault

import (
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// fold lets "offset-commit", "OFFSET_COMMIT" and "OffsetCommit" be one name.
func fold(name string) string {
	return strings.ToUpper(strings.NewReplacer("-", "", "_", "", " ", "").Replace(name))
}

func requestNamed(name string) (kmsg.Key, error) {
	wanted := fold(name)
	for key := range kmsg.Key(kmsg.MaxKey + 1) {
		if fold(key.Name()) == wanted && key.Request() != nil {
			return key, nil
		}
	}
	return 0, invalid("%.60q is not a Kafka request, such as produce, fetch, metadata, offset-commit, join-group, heartbeat or end-txn", name)
}

func errorCodes() []*kerr.Error {
	// Kafka has used about half as many.
	const highestCode = 255
	codes := []*kerr.Error{kerr.UnknownServerError}
	for number := int16(1); number <= highestCode; number++ {
		if code := kerr.TypedErrorForCode(number); code.Code == number {
			codes = append(codes, code)
		}
	}
	return codes
}

// kafkaName differs from franz-go's name where Kafka has since changed it.
func kafkaName(code *kerr.Error) string {
	if code == kerr.NotLeaderForPartition {
		return "NOT_LEADER_OR_FOLLOWER"
	}
	return code.Message
}

func errorNamed(name string) (_ *kerr.Error, spelled string, _ error) {
	wanted := fold(name)
	for _, code := range errorCodes() {
		if wanted == fold(kafkaName(code)) || wanted == fold(code.Message) || name == strconv.Itoa(int(code.Code)) {
			return code, kafkaName(code), nil
		}
	}
	return nil, "", invalid("%.60q is not the name or number of a Kafka error, such as NOT_LEADER_OR_FOLLOWER or REQUEST_TIMED_OUT", name)
}
