package core

import (
	"cmp"
	"context"

	"github.com/rivulet-streams/rivulet/broker/internal/catalog"
	"github.com/rivulet-streams/rivulet/broker/internal/replica"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
	"github.com/rivulet-streams/rivulet/stream"
)

var needCopy = need{stream.CopyPerm}

// maySend checks that the caller can choose where a stream's messages go.
func (s *Session) maySend(source *catalog.Stream) error {
	return cmp.Or(s.authorize(source, needAdmin), s.authorize(source, needCopy))
}

func (s *Session) sender(st *state, path string) (*catalog.Stream, error) {
	source, err := s.stream(st, path, nil)
	if err != nil {
		return nil, err
	}
	return source, s.maySend(source)
}

func newLink(source *catalog.Stream, o stream.LinkOptions) (stream.Link, error) {
	return stream.Link{NetworkCompression: source.Settings.Compression}.With(o)
}

// AddReplica registers an existing stream as a replica. It gets what is
// published from now on, once it lists the source as an upstream.
func (s *Session) AddReplica(_ context.Context, path, replicaPath string, o stream.ReplicaOptions) error {
	return s.core.update(func(st *state) error {
		source, err := s.sender(st, path)
		if err != nil {
			return err
		}
		target, err := s.stream(st, replicaPath, nil)
		if err != nil {
			return blame(stream.FieldReplica, err)
		}
		settings, err := newLink(source, o.LinkOptions)
		if err = cmp.Or(err, st.replication.CheckLink(source, target)); err == nil {
			st.replication.AddLink(source, target, settings, replica.Start{Paused: o.Paused})
		}
		return err
	})
}

// AutoSetupReplica creates a replica with its source's settings and permissions,
// registers both ends, and starts to copy all that the source holds.
func (s *Session) AutoSetupReplica(ctx context.Context, path, replicaPath string, o stream.AutoSetupOptions) error {
	var owner *state
	var links []*replica.Link
	err := s.core.update(func(st *state) (err error) {
		owner = st
		links, err = s.autoSetup(st, path, replicaPath, o)
		return err
	})
	for _, l := range links {
		if err == nil && o.WaitForCopy {
			err = s.core.awaitCopy(ctx, owner, l.Copied)
		}
	}
	return err
}

func (s *Session) autoSetup(st *state, path, replicaPath string, o stream.AutoSetupOptions) (links []*replica.Link, err error) {
	source, err := s.sender(st, path)
	if err != nil {
		return nil, err
	}
	target, err := s.stream(st, replicaPath, nil)
	exists := err == nil
	if exists && o.UseExisting {
		if err = s.authorize(target, needAdmin); err == nil && o.MultiMaster {
			err = s.maySend(target)
		}
	} else {
		target, err = s.planStream(st, replicaPath, stream.Options{CopyFrom: path})
	}
	if err != nil {
		return nil, blame(stream.FieldReplica, err)
	}
	settings, err := newLink(source, o.LinkOptions)
	if err != nil {
		return nil, err
	}
	type direction struct{ from, to *catalog.Stream }
	directions := []direction{{source, target}}
	if o.MultiMaster {
		directions = append(directions, direction{target, source})
	}
	for _, d := range directions {
		if err := cmp.Or(st.replication.CheckLink(d.from, d.to), st.replication.CheckUpstream(d.to, d.from)); err != nil {
			return nil, err
		}
	}

	if !exists {
		s.putStream(st, target)
	}
	for _, d := range directions {
		st.replication.PutUpstream(d.to, d.from)
		links = append(links, st.replication.AddLink(d.from, d.to, settings, replica.Start{Existing: true}))
	}
	return links, nil
}

// changeLink calls change with a registered link, if the caller administers its source.
func (s *Session) changeLink(path, replicaPath string, change func(st *state, source *catalog.Stream, l *replica.Link) error) error {
	return s.core.update(func(st *state) error {
		source, err := s.stream(st, path, needAdmin)
		if err != nil {
			return err
		}
		resolved, err := s.resolver(st).Stream(replicaPath)
		if err != nil {
			return blame(stream.FieldReplica, err)
		}
		l, err := st.replication.Link(source, resolved)
		if err != nil {
			return err
		}
		return change(st, source, l)
	})
}

// EditReplica changes the settings of a link that edit names.
func (s *Session) EditReplica(_ context.Context, path, replicaPath string, edit stream.ReplicaEdit) error {
	return s.changeLink(path, replicaPath, func(st *state, source *catalog.Stream, l *replica.Link) error {
		settings, err := l.Settings().With(edit.LinkOptions)
		if err == nil && edit.NewReplica != "" {
			err = s.redirect(st, source, l, edit.NewReplica)
		}
		if err == nil {
			l.Configure(settings)
		}
		return err
	})
}

func (s *Session) redirect(st *state, source *catalog.Stream, l *replica.Link, newPath string) error {
	if err := s.maySend(source); err != nil {
		return err
	}
	target, err := s.stream(st, newPath, nil)
	if err != nil {
		return blame(stream.FieldNewReplica, err)
	}
	return l.Redirect(target)
}

// PauseReplica stops copying to a replica until [Session.ResumeReplica].
func (s *Session) PauseReplica(_ context.Context, path, replicaPath string) error {
	return s.setPaused(path, replicaPath, true)
}

// ResumeReplica goes on from where copying was paused.
func (s *Session) ResumeReplica(_ context.Context, path, replicaPath string) error {
	return s.setPaused(path, replicaPath, false)
}

func (s *Session) setPaused(path, replicaPath string, paused bool) error {
	return s.changeLink(path, replicaPath, func(_ *state, _ *catalog.Stream, l *replica.Link) error {
		l.SetPaused(paused)
		return nil
	})
}

// RemoveReplica unregisters a replica, which keeps what it has.
func (s *Session) RemoveReplica(_ context.Context, path, replicaPath string) error {
	return s.changeLink(path, replicaPath, func(_ *state, _ *catalog.Stream, l *replica.Link) error {
		l.Remove()
		return nil
	})
}

// Replicas describes a stream's replicas, in order of registration.
func (s *Session) Replicas(_ context.Context, path string) ([]stream.Replica, error) {
	var statuses []replica.Status
	var owner *state
	find := func(st *state) (*catalog.Stream, error) { return s.stream(st, path, needAdmin) }
	err := s.core.viewLive(topicsOf(find), func(st *state) error {
		source, err := find(st)
		if owner, statuses = st, nil; err == nil {
			for _, l := range st.replication.Links(source) {
				statuses = append(statuses, l.Status())
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	described := make([]stream.Replica, len(statuses))
	return described, owner.store.Read(func(v *store.View) (err error) {
		for i := 0; i < len(statuses) && err == nil; i++ {
			described[i], err = statuses[i].Describe(v)
		}
		return err
	})
}

// AddUpstream lets another stream replicate into the one at path.
func (s *Session) AddUpstream(_ context.Context, path, upstream string) error {
	return s.core.update(func(st *state) error {
		target, err := s.stream(st, path, needAdmin)
		if err != nil {
			return err
		}
		source, err := s.stream(st, upstream, nil)
		if err == nil && st.replication.Accepts(target, source) {
			err = stream.Errorf(stream.ErrExists, "upstream %s of %s already exists", source.Path, target.Path)
		}
		if err == nil {
			err = st.replication.CheckUpstream(target, source)
		}
		if err == nil {
			st.replication.PutUpstream(target, source)
		}
		return blame(stream.FieldUpstream, err)
	})
}

// RemoveUpstream undoes [Session.AddUpstream]. The source's link waits, and skips nothing.
func (s *Session) RemoveUpstream(_ context.Context, path, upstream string) error {
	return s.core.update(func(st *state) error {
		target, err := s.stream(st, path, needAdmin)
		if err != nil {
			return err
		}
		source, err := s.resolver(st).Stream(upstream)
		if err != nil {
			return blame(stream.FieldUpstream, err)
		}
		return st.replication.RemoveUpstream(target, source)
	})
}

// Upstreams describes a stream's upstreams, in order of registration.
func (s *Session) Upstreams(_ context.Context, path string) (described []stream.Upstream, err error) {
	err = s.core.view(func(st *state) error {
		target, err := s.stream(st, path, needAdmin)
		if err == nil {
			described = st.replication.Upstreams(target)
		}
		return err
	})
	return described, err
}
