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

func FuzzTopicSetting(f *testing.F) {
	settings := stream.TopicSettings()
	for i := range settings {
		f.Add(uint8(i), []string{" 1000", "delete, compact", "TRUE", "0.5", "-1"}[i%5])
	}
	f.Fuzz(func(t *testing.T, which uint8, value string) {
		name := settings[int(which)%len(settings)].Name
		if clean, err := stream.CleanTopicSetting(name, value); err == nil {
			if again, err := stream.CleanTopicSetting(name, clean); err != nil || again != clean {
				t.Errorf("%s=%q is stored as %q, which reads as %q, %v", name, value, clean, again, err)
			}
		}
	})
}
