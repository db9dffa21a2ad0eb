// Command kfake serves franz-go's fake broker as a process of its own, for the benchmark.
package main

import (
	"flag"
	"log"

	"github.com/twmb/franz-go/pkg/kfake"
)

func main() {
	port := flag.Int("port", 0, "the loopback port")
	dir := flag.String("data", "", "the data directory, or none for memory")
	fsync := flag.Bool("fsync", false, "sync every write")
	flag.Parse()

	options := []kfake.Opt{kfake.Ports(*port)}
	if *dir != "" {
		options = append(options, kfake.DataDir(*dir))
	}
	if *fsync {
		options = append(options, kfake.SyncWrites())
	}
	if _, err := kfake.NewCluster(options...); err != nil {
		log.Fatal(err)
	}
	select {}
}
