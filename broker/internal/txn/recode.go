package txn

import "github.com/twmb/franz-go/pkg/kerr"

// Recode returns a refusal with another code and the same explanation. Kafka's
// code for one cause depends on the request and its version.
func Recode(refusal error, code *kerr.Error) error { return recoded{refusal.Error(), code} }

type recoded struct {
	explanation string
	code        *kerr.Error
}

func (r recoded) Error() string { return r.explanation }
func (r recoded) Unwrap() error { return r.code }
