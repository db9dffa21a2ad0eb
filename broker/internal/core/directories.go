package core

import (
	"github.com/rivulet-streams/rivulet/broker/internal/catalog"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
	"github.com/rivulet-streams/rivulet/stream"
)

type directories struct{}

func (st *state) loadDirectories(*store.View) error { return nil }

// furnishDirectories stages what is there from the start.
func (st *state) furnishDirectories() {}

// admitStream checks that the caller can put a stream at a path, and changes nothing.
func (s *Session) admitStream(*state, stream.Path) error { return nil }

// placeStream stages the directories above a path that admitStream has accepted.
func (s *Session) placeStream(*state, stream.Path) {}

func (s *Session) mayRemoveStream(_ *state, target *catalog.Stream) error {
	return s.authorize(target, needAdmin)
}
