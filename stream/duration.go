package stream

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Duration is a [time.Duration] whose text may also count days and weeks, as
// in "8d", "1w" or "1d12h".
type Duration time.Duration

var calendarUnits = regexp.MustCompile(`^(?:([0-9.]+)w)?(?:([0-9.]+)d)?([0-9.].*)?$`)

// ParseDuration reads a duration that is not negative.
func ParseDuration(text string) (Duration, error) {
	invalid := Errorf(ErrInvalid, "%.40q is not a duration such as 8d, 1h30m or 250ms, from 0 to 290 years", text)
	parts := calendarUnits.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil || parts[0] == "" {
		return 0, invalid
	}
	total, err := time.ParseDuration(cmp.Or(parts[3], "0"))
	if err != nil {
		return 0, invalid
	}
	for i, hours := range []time.Duration{7 * 24, 24} {
		count, err := time.ParseDuration(cmp.Or(parts[i+1], "0") + "h")
		if err != nil || count > (math.MaxInt64-total)/hours {
			return 0, invalid
		}
		total += count * hours
	}
	return Duration(total), nil
}

// String writes d as [ParseDuration] reads it.
func (d Duration) String() string {
	if d < 0 {
		return "-" + (-max(d, -math.MaxInt64)).String()
	}
	days, rest := time.Duration(d)/day, time.Duration(d)%day
	var text string
	if days > 0 {
		text = strconv.Itoa(int(days)) + "d"
	}
	if rest > 0 || days == 0 {
		text += strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(rest.String())
	}
	return text
}

// MarshalText is [Duration.String].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is [ParseDuration].
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}
