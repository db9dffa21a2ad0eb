package mirror

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/internal/declare"
	"github.com/rivulet-streams/rivulet/stream"
)

// maxUnsaved is how far beyond a cursor to look for an interrupted run's
// messages. It allows for other producers' messages among them.
const maxUnsaved = 10 * batchMessages

const cursorFormat = "%d:%x"

// partition is one partition's progress.
type partition struct {
	source declare.Span
	// next is the first source offset that has not been copied, and length the
	// offset after the last copy.
	next, length int64
	// last is the message before next, if this run has read it, and
	// lastPrint its fingerprint otherwise.
	last      *client.Record
	lastPrint uint64
	dirty     bool
	// unsaved counts, by fingerprint, the destination's messages beyond the
	// cursor, and read the source's messages that were compared with them.
	unsaved map[uint64]int
	read    int
}

// advance moves past r, and reports whether it still needs copying.
func (p *partition) advance(r *client.Record) bool {
	p.next, p.last, p.dirty = r.Offset+1, r, true
	// Progress is saved after each batch, so no later message can have been written.
	if p.read++; len(p.unsaved) == 0 || p.read > 2*batchMessages {
		p.unsaved = nil
		return true
	}
	id := fingerprint(*r)
	copies := p.unsaved[id]
	if p.unsaved[id]--; copies <= 1 {
		delete(p.unsaved, id)
	}
	return copies == 0
}

func fingerprint(r client.Record) uint64 {
	h := sha256.New()
	fmt.Fprintf(h, "%d %d %d %t %t ", r.Timestamp.UnixMilli(), len(r.Key), len(r.Value), r.Key == nil, r.Value == nil)
	h.Write(r.Key)
	h.Write(r.Value)
	for _, header := range r.Headers {
		fmt.Fprintf(h, "%q%q", header.Key, header.Value)
	}
	return binary.BigEndian.Uint64(h.Sum(nil))
}

// resume finds each partition's place, and saves it before anything is written.
func (m *mirror) resume(ctx context.Context) error {
	cluster, _, err := m.from.Cluster(ctx)
	if err != nil {
		return err
	}
	var from, to []string
	for _, t := range m.topics {
		from, to = append(from, t.From), append(to, t.To)
	}
	sources, err := m.from.Spans(ctx, from...)
	if err != nil {
		return err
	}
	copies, err := m.to.Spans(ctx, to...)
	if err != nil {
		return err
	}
	for _, t := range m.topics {
		t.group = fmt.Sprintf("rivulet-mirror-%.6x", sha256.Sum256([]byte(cluster+" "+t.From)))
		if err := m.resumeTopic(ctx, t, sources[t.From], copies[t.To]); err != nil {
			return err
		}
	}
	return m.save(ctx, false)
}

func (m *mirror) resumeTopic(ctx context.Context, t *topic, sources, copies []declare.Span) error {
	cursors, err := m.to.Admin.FetchOffsets(ctx, t.group)
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return fmt.Errorf("reading the progress of %s: %w", t.To, err)
	}
	lasts, tails := map[int32]declare.Span{}, map[int32]declare.Span{}
	stale := map[int32]bool{}
	for i, source := range sources {
		id, held := int32(i), copies[i]
		p := &partition{source: source, length: held.End, unsaved: map[uint64]int{}}
		t.partitions = append(t.partitions, p)
		cursor := cursors[t.To][id]
		if _, err := fmt.Sscanf(cursor.Metadata, cursorFormat, &p.next, &p.lastPrint); err != nil || p.next > source.End || cursor.At > held.End {
			stale[id] = true
			continue
		}
		if p.next > 0 && p.next < source.Start {
			m.Notify(fmt.Sprintf("warning: %s[%d]: offsets %d to %d expired before they were copied", t.From, id, p.next, source.Start-1))
		}
		lasts[id] = declare.Span{Start: max(p.next-1, source.Start), End: p.next}
		tails[id] = declare.Span{Start: max(cursor.At, held.Start), End: min(cursor.At+maxUnsaved, held.End)}
	}
	err = m.from.Scan(ctx, t.From, lasts, func(r client.Record) {
		if fingerprint(r) != t.partitions[r.Partition].lastPrint {
			stale[r.Partition] = true
		}
	})
	if err != nil {
		return err
	}
	for id := range stale {
		if held := copies[id]; held.End > held.Start && !m.Append {
			return stream.Errorf(stream.ErrExists, "%s holds messages that are not known to be copies of what %s holds now; to copy after them all the same, add --append", t.To, t.From)
		}
		p := t.partitions[id]
		p.next, p.lastPrint, p.dirty = 0, 0, true
		delete(tails, id)
	}
	return m.to.Scan(ctx, t.To, tails, func(r client.Record) { t.partitions[r.Partition].unsaved[fingerprint(r)]++ })
}

// save commits the cursors that have moved. Until the run has finished, one
// stays where it is while messages beyond it are still unaccounted for.
func (m *mirror) save(ctx context.Context, finished bool) error {
	for _, t := range m.topics {
		var cursors kadm.Offsets
		for i, p := range t.partitions {
			if !p.dirty || len(p.unsaved) > 0 && !finished {
				continue
			}
			if p.last != nil {
				p.lastPrint = fingerprint(*p.last)
			}
			p.last, p.dirty = nil, false
			cursors.Add(kadm.Offset{Topic: t.To, Partition: int32(i), At: p.length, LeaderEpoch: -1, Metadata: fmt.Sprintf(cursorFormat, p.next, p.lastPrint)})
		}
		if len(cursors) == 0 {
			continue
		}
		if err := m.to.Admin.CommitAllOffsets(ctx, t.group, cursors); err != nil {
			return fmt.Errorf("saving the progress of %s in group %s: %w", t.To, t.group, err)
		}
	}
	return nil
}
