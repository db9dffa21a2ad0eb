package txn

import (
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

// Kafka's default limits.
const (
	// MaxTimeout is the longest that a producer may ask to keep a transaction open.
	MaxTimeout = 15 * time.Minute
	// IdleExpiry is how long an unused transactional id is remembered.
	IdleExpiry = 7 * 24 * time.Hour
)

// Budgets, in bytes. A thing weighs a fixed amount plus the text that its client
// chose, so one budget bounds both their number and their size. Only what is new
// is refused: all that was stored is restored.
const (
	// idBudget holds about 120,000 ids, and partBudget about 240,000 parts of open transactions.
	idBudget    = 64 << 20
	partBudget  = 128 << 20
	fixedWeight = 512
	// crowdedExpiry replaces IdleExpiry while idBudget is used up. Nobody can delete
	// an id, so a program that makes up new ones would otherwise shut others out for days.
	crowdedExpiry = 15 * time.Minute
)

func weighID(id string) int { return fixedWeight + len(id) }

func weighPart(id string, part Part, pending Pending) int {
	return weighID(id) + len(part.Group) + len(part.Topic.Stream) + len(part.Topic.Name) + len(pending.Metadata) + len(pending.Spelling)
}

var (
	errNoRoomForID = fmt.Errorf("%w: transactional ids take up the broker's limit of %d MiB; use one again, or wait until some have been idle for %v",
		kerr.PolicyViolation, idBudget>>20, crowdedExpiry)
	errNoRoomForParts = fmt.Errorf("%w: the partitions, groups and cursors of open transactions take up the broker's limit of %d MiB",
		kerr.PolicyViolation, partBudget>>20)
)

// ForgetIdle drops the ids that have gone unused for [IdleExpiry], or for less
// if there is no room for more.
func (c *Coordinator) ForgetIdle(l Ledger, now time.Time) {
	expiry := IdleExpiry
	if c.idBytes >= idBudget {
		expiry = crowdedExpiry
	}
	for id, t := range c.all {
		if t.State != Ongoing && now.Sub(t.Updated) >= expiry {
			delete(c.all, id)
			c.idBytes -= weighID(id)
			l.DeleteStatus(id)
		}
	}
}
