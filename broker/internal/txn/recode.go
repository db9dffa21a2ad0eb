package txn

import (
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
)

// Recode gives a refusal that has the code from the code to instead, and passes
// any other through. Kafka's code for one cause depends on the request and its version.
func Recode(refusal error, from, to *kerr.Error) error {
	if !errors.Is(refusal, from) {
		return refusal
	}
	return fmt.Errorf("%w%s", to, strings.TrimPrefix(refusal.Error(), from.Error()))
}
