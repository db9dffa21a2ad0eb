// Package soak_test keeps a broker busy with data that soon expires, and checks
// that what the broker holds stops growing:
//
//	go test ./soak -v -duration 20m -timeout 30m
package soak_test

import (
	"context"
	"errors"
	"flag"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rivulet-streams/rivulet/tests/internal/process"
	"github.com/rivulet-streams/rivulet/tests/internal/servers"
)

var duration = flag.Duration("duration", 4*time.Second, "how long to keep the broker busy")

const (
	// The run is cut into quarters. The first is for warming up, and the last is compared with the second.
	quarters          = 4
	samplesPerQuarter = 60
	mebibyte          = 1 << 20
)

// gauge is one thing that must stay flat.
type gauge struct {
	name string
	// slack is how far the mean may rise by chance.
	slack   float64
	read    func() float64
	samples []float64
}

func TestSoak(t *testing.T) {
	broker := servers.StartRivulet(t)
	process.Run(t, broker.Command("maprcli", "stream", "create", "-path", "/soak", "-ttl", "10", "-defaultpartitions", "4", "-pidexpirysecs", "10"))
	// The Go runtime lists the goroutines of any program, when asked.
	broker.Kill()
	t.Setenv("GODEBUG", "scheddetail=1,schedtrace="+tracePeriod())
	broker.Restart(t)

	gauges := []*gauge{
		{name: "resident MiB", slack: 16, read: func() float64 { return float64(broker.Usage(t).Resident) / mebibyte }},
		// The journal is returned a segment of 64 MiB at a time.
		{name: "disk MiB", slack: 64, read: func() float64 { return float64(sizeOf(broker.Dir)) / mebibyte }},
		{name: "descriptors", slack: 12, read: func() float64 { return float64(broker.Usage(t).Descriptors) }},
		{name: "goroutines", slack: 20, read: func() float64 { return float64(goroutines(t, broker)) }},
	}
	ctx, cancel := context.WithTimeout(t.Context(), *duration+process.Patience)
	defer cancel()
	stop := startWork(ctx, t, broker)
	defer stop()
	ticker := time.NewTicker(*duration / (quarters * samplesPerQuarter))
	defer ticker.Stop()
	for start, taken := time.Now(), 0; taken < quarters*samplesPerQuarter && !t.Failed(); taken++ {
		if time.Since(start) < *duration {
			<-ticker.C
		}
		for _, g := range gauges {
			g.samples = append(g.samples, g.read())
		}
	}
	if t.Failed() {
		return
	}
	for _, g := range gauges {
		g.check(t)
	}
	for line := range strings.Lines(broker.Output()) {
		if strings.Contains(line, "ERROR") {
			t.Errorf("the broker logged: %s", line)
		}
	}
}

func (g *gauge) check(t *testing.T) {
	var means []float64
	for quarter := range slices.Chunk(g.samples, samplesPerQuarter) {
		sum := 0.0
		for _, sample := range quarter {
			sum += sample
		}
		means = append(means, sum/samplesPerQuarter)
	}
	t.Logf("%-12s mean by quarter %.1f, peak %.1f", g.name, means, slices.Max(g.samples))
	if rise := means[quarters-1] - means[1]; rise > g.slack {
		t.Errorf("%s rose by %.1f after warming up, and at most %g is chance", g.name, rise, g.slack)
	}
}

func sizeOf(dir string) (total int64) {
	// The broker deletes files during the walk, so errors are expected.
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// tracePeriod is the time between the runtime's listings, in milliseconds.
func tracePeriod() string {
	return strconv.FormatInt(max(duration.Milliseconds()/(quarters*samplesPerQuarter), 250), 10)
}

// livingGoroutine matches the line of a goroutine in any state but 6, which is dead.
var livingGoroutine = regexp.MustCompile(`(?m)^  G\d+: status=[^6]`)

// goroutines counts those in the latest listing that is complete.
func goroutines(t *testing.T, broker *servers.Rivulet) (count int) {
	broker.Await(t, func() error {
		if listings := strings.Split(broker.Output(), "SCHED "); len(listings) > 2 {
			count = len(livingGoroutine.FindAllString(listings[len(listings)-2], -1))
		}
		if count == 0 {
			return errors.New("the runtime has listed no goroutines")
		}
		return nil
	})
	return count
}
