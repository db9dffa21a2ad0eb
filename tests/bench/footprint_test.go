package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/tests/internal/process"
	"github.com/rivulet-streams/rivulet/tests/internal/servers"
)

func printLimitsHeading() { fmt.Print("\n| Measure | Found | Limit |\n|---|--:|--:|\n") }

func printAgainstLimit(measure string, found, limit float64, unit string) {
	cell := figure(found) + unit
	if found > limit {
		cell = "**" + cell + "**"
	}
	fmt.Printf("| %s | %s | %g%s |\n", measure, cell, limit, unit)
}

// typical returns the median time of each piece of work, run in turn.
func typical(times int, work ...func()) []float64 {
	samples := make([][]float64, len(work))
	for range times {
		for i, run := range work {
			start := time.Now()
			run()
			samples[i] = append(samples[i], milliseconds(time.Since(start)))
		}
	}
	medians := make([]float64, len(work))
	for i := range work {
		medians[i] = median(samples[i])
	}
	return medians
}

func ratio(times int, work, against func()) float64 {
	medians := typical(times, work, against)
	return medians[0] / medians[1]
}

// BenchmarkFootprint measures Rivulet's memory, and what must not grow with its data.
func BenchmarkFootprint(b *testing.B) {
	printLimitsHeading()
	runTrial(b, startRivulet(b, disk), func(t trial) {
		printAgainstLimit("Resident when idle", t.megabytes(b, "VmRSS"), 40, " MB")
		const count, size = 10_000_000, 1000
		topic := t.topic(4)
		check(b, publish(b.Context(), t.client(), topic, count, size))
		check(b, consume(b.Context(), t.client(kgo.ConsumeTopics(topic)), count))
		printAgainstLimit("Peak resident while 10 GB is published and read, on disk", t.megabytes(b, "VmHWM"), 150, " MB")
	}, nil)
	runTrial(b, startRivulet(b, disk), manyTopics, nil)

	small, large := seeded(b, 200_000), seeded(b, 2_000_000)
	growth := func(measure string, work func(*servers.Rivulet)) {
		printAgainstLimit(measure+", with ten times the messages", ratio(41, func() { work(large) }, func() { work(small) }), 1.5, "x")
	}
	admins := map[*servers.Rivulet]*kadm.Client{}
	for _, r := range []*servers.Rivulet{small, large} {
		client, err := kgo.NewClient(kgo.SeedBrokers(r.Addr))
		check(b, err)
		b.Cleanup(client.Close)
		admins[r] = kadm.NewClient(client)
	}
	growth("Seeking by time", func(r *servers.Rivulet) {
		_, err := admins[r].ListOffsetsAfterMilli(b.Context(), 150_000, "/s:t")
		check(b, err)
	})
	for _, words := range [][]string{{"info"}, {"topic", "list"}, {"topic", "info", "-topic", "t"}} {
		args := slices.Concat([]string{"stream"}, words, []string{"-path", "/s"})
		growth("`maprcli stream "+strings.Join(words[:min(2, len(words))], " ")+"`", func(r *servers.Rivulet) { process.Run(b, r.Command("maprcli", args...)) })
	}

	version := func() { process.Run(b, small.Command("rivulet", "version")) }
	info := func() *exec.Cmd { return small.Command("maprcli", "stream", "info", "-path", "/s") }
	printAgainstLimit("A `maprcli` call against `rivulet version`, with a server", ratio(41, func() { process.Run(b, info()) }, version), 2, "x")
	for _, r := range []*servers.Rivulet{small, large} {
		check(b, syscall.Kill(r.PID(), syscall.SIGTERM))
		<-r.Exited()
	}
	growth("Reopening after a clean stop", func(r *servers.Rivulet) {
		started, err := broker.Start(broker.Config{Dir: r.Dir})
		check(b, err)
		check(b, started.Close())
	})

	// A file system in memory sets fsync's own time aside.
	dir, err := os.MkdirTemp("/dev/shm", "rivulet")
	check(b, err)
	defer os.RemoveAll(dir)
	created := 0
	printAgainstLimit("A `maprcli` change against `rivulet version`, with no server", ratio(41, func() {
		created++
		create := small.Command("maprcli", "stream", "create", "-path", "/s"+strconv.Itoa(created))
		create.Env = append(create.Env, "RIVULET_URL=", "RIVULET_DATA="+dir)
		process.Run(b, create)
	}, version), 4, "x")
}

func manyTopics(t trial) {
	w, before := t.dial(), t.descriptors()
	for thousand := range 100 {
		var names []string
		for i := range 1000 {
			names = append(names, fmt.Sprint("topic-", thousand, "-", i))
		}
		check(t.B, w.createTopics(1, names...))
		for _, name := range names {
			check(t.B, w.produce(oneRecord(name, 0)))
		}
	}
	printAgainstLimit("Peak resident with 100,000 topics, each with a message", t.megabytes(t.B, "VmHWM"), 300, " MB")
	printAgainstLimit("Change in open files for them", float64(t.descriptors()-before), 100, "")
}

func (t trial) descriptors() int {
	open, err := filepath.Glob("/proc/" + strconv.Itoa(t.PID()) + "/fd/*")
	check(t.B, err)
	return len(open)
}

// seeded returns a broker whose topic /s:t holds messages stamped 0, 1 and so on, in batches of about ten.
func seeded(b *testing.B, count int) *servers.Rivulet {
	r := servers.StartRivulet(b, rivuletFlag(disk))
	process.Run(b, r.Command("maprcli", "stream", "create", "-path", "/s"))
	client, err := kgo.NewClient(kgo.SeedBrokers(r.Addr), kgo.AllowAutoTopicCreation(), kgo.ProducerBatchMaxBytes(1200), kgo.ProducerBatchCompression(kgo.NoCompression()))
	check(b, err)
	defer client.Close()
	outcome := kgo.AbortingFirstErrPromise(client)
	for i := range count {
		client.Produce(b.Context(), &kgo.Record{Topic: "/s:t", Value: valueAt(i, 100), Timestamp: time.UnixMilli(int64(i))}, outcome.Promise())
	}
	check(b, errors.Join(client.Flush(b.Context()), outcome.Err()))
	return r
}
