package maprrest

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

const timeLayout = "2006-01-02T03:04:05.000-0700 PM"

// Time is a time inside a record: local, on a 12-hour clock, and epoch 0 where
// there is none.
type Time time.Time

// MarshalText implements [encoding.TextMarshaler].
func (t Time) MarshalText() ([]byte, error) {
	return time.UnixMilli(toMillis(time.Time(t))).AppendFormat(nil, timeLayout), nil
}

var yearAndRest = regexp.MustCompile(`^(-?\d+)(-.*)$`)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Time) UnmarshalText(text []byte) error {
	// A producer can stamp a message with any year, but time.Parse reads only
	// four digits. So read the rest in a leap year, and put the year back.
	parts := yearAndRest.FindStringSubmatch(string(text))
	if parts == nil {
		return fmt.Errorf("%q is not a time", text)
	}
	year, err := strconv.Atoi(parts[1])
	if err != nil {
		return err
	}
	moment, err := time.ParseInLocation(timeLayout, "2000"+parts[2], time.UTC)
	if err != nil {
		return err
	}
	*t = Time(fromMillis(moment.AddDate(year-2000, 0, 0).UnixMilli()))
	return nil
}

// toMillis and fromMillis agree that epoch 0 is no time at all.
func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}
