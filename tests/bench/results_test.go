package bench

import (
	"fmt"
	"slices"
	"strings"
)

// row is a line of the report, with how many times better than each peer Rivulet should be.
type row struct {
	name                       string
	againstKfake, againstKafka float64
	lessIsBetter               bool
}

type cell struct {
	row  string
	on   durability
	peer string
}

type results struct{ samples map[cell][]float64 }

func newResults() *results { return &results{map[cell][]float64{}} }

func (r *results) add(row string, on durability, peer string, value float64) {
	r.samples[cell{row, on, peer}] = append(r.samples[cell{row, on, peer}], value)
}

func (r *results) table(rows []row) string {
	var out strings.Builder
	out.WriteString("\n| Work | On | Rivulet | kfake | Kafka | Against kfake | Against Kafka |\n|---|---|--:|--:|--:|--:|--:|\n")
	for _, row := range rows {
		for _, on := range []durability{memory, disk, fsync} {
			of := func(peer string) []float64 { return r.samples[cell{row.name, on, peer}] }
			if ours := of(rivuletName); ours != nil {
				fmt.Fprintf(&out, "| %s | %s | %s | %s | %s | %s | %s |\n", row.name, on, summary(ours), summary(of(kfakeName)), summary(of(kafkaName)),
					row.ratio(ours, of(kfakeName), row.againstKfake), row.ratio(ours, of(kafkaName), row.againstKafka))
			}
		}
	}
	return out.String()
}

func (r row) ratio(ours, theirs []float64, target float64) string {
	if theirs == nil {
		return ""
	}
	ratio := median(ours) / median(theirs)
	if r.lessIsBetter {
		ratio = 1 / ratio
	}
	if ratio < target {
		return fmt.Sprintf("**%sx, short of %gx**", figure(ratio), target)
	}
	return figure(ratio) + "x"
}

// summary gives the median, and half the range as a share of it.
func summary(samples []float64) string {
	if samples == nil {
		return ""
	}
	return fmt.Sprintf("%s ±%.0f%%", figure(median(samples)), 50*(slices.Max(samples)-slices.Min(samples))/median(samples))
}

func figure(value float64) string {
	switch {
	case value >= 1e6:
		return figure(value/1e6) + "M"
	case value >= 1e4:
		return figure(value/1e3) + "k"
	case value >= 100:
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }
