package stream_test

import (
	"testing"

	"github.com/rivulet-streams/rivulet/stream"
)

func FuzzDuration(f *testing.F) {
	for _, text := range []string{"", "7d", "1d12h30m", "1.5h", "-1s", "106752d", "1ns"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := stream.ParseDuration(text); err == nil {
			if again, err := stream.ParseDuration(d.String()); err != nil || again != d {
				t.Errorf("%q is printed as %v, which reads as %v, %v", text, d, again, err)
			}
		}
	})
}
