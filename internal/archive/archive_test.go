package archive_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/rivulet-streams/rivulet/internal/archive"
	"github.com/rivulet-streams/rivulet/stream"
)

func sample() []archive.Entry {
	return []archive.Entry{
		archive.Stream{Options: stream.Defaults("alice").Options(), Size: 7},
		archive.Topic{Declaration: stream.Declaration{Name: "t", Partitions: 2}, TimestampType: stream.CreateTime},
		archive.Batch{
			BatchInfo: archive.BatchInfo{Partition: 1, Messages: 3, AppendTime: 99, Origin: archive.Origin{Stream: 1 << 63, Topic: 2, From: 3, To: 6}},
			ClientID:  "app", Records: []byte("records"),
		},
		archive.Cursor{Partition: 1, Group: []byte("not UTF-8: \xff"), Offset: 6},
	}
}

func write(t *testing.T, cause *stream.Error, entries ...archive.Entry) []byte {
	var file bytes.Buffer
	w := archive.NewWriter(&file)
	var err error
	for _, e := range entries {
		err = errors.Join(err, w.Write(e))
	}
	end := w.Close
	if cause != nil {
		end = func() error { return w.Fail(cause) }
	}
	if err := errors.Join(err, end()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read(file []byte) (entries []archive.Entry, _ error) {
	for e, err := range archive.Read(bytes.NewReader(file)) {
		if err != nil {
			return entries, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func TestEntriesComeBackAsWritten(t *testing.T) {
	if got, err := read(write(t, nil, sample()...)); err != nil || !reflect.DeepEqual(got, sample()) {
		t.Fatalf("read %+v, %v", got, err)
	}
}

func TestAFailureReachesTheReader(t *testing.T) {
	if _, err := read(write(t, stream.Errorf(stream.ErrTopicNotFound, "gone"), sample()...)); !errors.Is(err, stream.ErrTopicNotFound) {
		t.Fatalf("read gave %v", err)
	}
}

func TestEveryCutAndEveryFlippedBitIsNoticed(t *testing.T) {
	file := write(t, nil, sample()...)
	for i := range file {
		if _, err := read(file[:i]); !errors.Is(err, stream.ErrInvalid) {
			t.Errorf("cut at byte %d: %v", i, err)
		}
		for bit := range 8 {
			spoiled := slices.Clone(file)
			spoiled[i] ^= 1 << bit
			if _, err := read(spoiled); !errors.Is(err, stream.ErrInvalid) {
				t.Errorf("bit %d of byte %d flipped: %v", bit, i, err)
			}
		}
	}
}

func TestEntriesOutOfPlaceAreRefused(t *testing.T) {
	e := sample()
	for name, file := range map[string][]byte{
		"empty":         write(t, nil),
		"no stream":     write(t, nil, e[1:]...),
		"no topic":      write(t, nil, e[0], e[2]),
		"a topic twice": write(t, nil, e[0], e[1], e[1]),
		"two archives":  slices.Concat(write(t, nil, e...), write(t, nil, e...)),
	} {
		if _, err := read(file); !errors.Is(err, stream.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
