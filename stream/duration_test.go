package stream_test

import (
	"errors"
	"testing"

	"github.com/rivulet-streams/rivulet/stream"
)

func TestDurationsCountDaysAndWeeks(t *testing.T) {
	for written, want := range map[string]string{
		"8d": "8d", "1w": "7d", " 1W1D\r\n": "8d", "1.5d": "1d12h", "36h": "1d12h", "90m": "1h30m", "10m": "10m", "1h0m10s": "1h0m10s", "250ms": "250ms", "0": "0s",
	} {
		if d, err := stream.ParseDuration(written); err != nil || d.String() != want {
			t.Errorf("%q is %v, %v; want %s", written, d, err, want)
		}
	}
	for _, written := range []string{"", "8", "d", "-1d", "-1s", "1d-1h", "1y", "1d1w", "1..d", "200000d", "15000w15000d"} {
		if d, err := stream.ParseDuration(written); !errors.Is(err, stream.ErrInvalid) {
			t.Errorf("%q is %v, %v", written, d, err)
		}
	}
}
