package core

import (
	"context"
	"time"

	"github.com/rivulet-streams/rivulet/stream"
)

// maxClockAhead keeps the clock within the years that clients can hold as Unix nanoseconds.
const maxClockAhead = 200 * 365 * 24 * time.Hour

// MayControl refuses a caller who may not use the test controls that change or
// reveal other users' data. Without logins anyone can claim the owner's name, so
// there is nothing to guard.
func (s *Session) MayControl() error {
	if logins := s.core.Logins(); logins == nil || !logins.Required() || s.User == s.core.Owner() {
		return nil
	}
	return stream.Errorf(stream.ErrDenied, "Permission denied: this test control is for user %s, who started the broker, and not for %s", s.core.Owner(), s.User)
}

// Clock reads the broker's clock.
func (s *Session) Clock() (clock stream.Clock, err error) {
	err = s.core.view(func(st *state) error {
		clock = stream.Clock{Now: time.UnixMilli(st.now()).UTC(), AheadMillis: st.catalog.ClockOffset()}
		return nil
	})
	return clock, err
}

// AdvanceClock moves the broker's clock forward, and returns once retention,
// compaction and producer expiry have caught up with it.
func (s *Session) AdvanceClock(ctx context.Context, by time.Duration) (stream.Clock, error) {
	if err := s.MayControl(); err != nil {
		return stream.Clock{}, err
	}
	if by < 0 {
		return stream.Clock{}, stream.Errorf(stream.ErrInvalid, "the clock cannot advance by %v: only a restore or a reset takes it back", by)
	}
	err := s.core.update(func(st *state) error {
		if int64(st.catalog.ClockOffset())+by.Milliseconds() > maxClockAhead.Milliseconds() {
			return stream.Errorf(stream.ErrInvalid, "the clock cannot advance by %v: it may be at most 200 years ahead", stream.Duration(by))
		}
		st.catalog.AdvanceClock(stream.Millis(by.Milliseconds()))
		return nil
	})
	if err == nil {
		err = s.core.clean(ctx, allTopics, thorough)
	}
	if err != nil {
		return stream.Clock{}, err
	}
	return s.Clock()
}
