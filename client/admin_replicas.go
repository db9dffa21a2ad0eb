package client

import (
	"context"
	"net/url"

	"github.com/rivulet-streams/rivulet/internal/maprrest"
	"github.com/rivulet-streams/rivulet/stream"
)

// AddReplica registers an existing stream as a replica of the one at path.
// Messages flow once [Admin.AddUpstream] has registered the other end.
func (a *Admin) AddReplica(ctx context.Context, path, replica string, o stream.ReplicaOptions) error {
	params := linkParams(path, replica, o.LinkOptions)
	setOption(params, "paused", &o.Paused)
	return a.change(ctx, "stream replica add", params)
}

// AutoSetupReplica creates a replica of the stream at path, and starts to fill it.
func (a *Admin) AutoSetupReplica(ctx context.Context, path, replica string, o stream.AutoSetupOptions) error {
	params := linkParams(path, replica, o.LinkOptions)
	setOption(params, "multimaster", &o.MultiMaster)
	setOption(params, "useexistingreplica", &o.UseExisting)
	setOption(params, "directcopy", new(!o.WaitForCopy))
	return a.change(ctx, "stream replica autosetup", params)
}

// EditReplica changes what edit names.
func (a *Admin) EditReplica(ctx context.Context, path, replica string, edit stream.ReplicaEdit) error {
	params := linkParams(path, replica, edit.LinkOptions)
	setText(params, "newreplica", edit.NewReplica)
	return a.change(ctx, "stream replica edit", params)
}

// PauseReplica holds messages back from a replica, and skips none.
func (a *Admin) PauseReplica(ctx context.Context, path, replica string) error {
	return a.change(ctx, "stream replica pause", url.Values{"path": {path}, "replica": {replica}})
}

// ResumeReplica undoes [Admin.PauseReplica].
func (a *Admin) ResumeReplica(ctx context.Context, path, replica string) error {
	return a.change(ctx, "stream replica resume", url.Values{"path": {path}, "replica": {replica}})
}

// RemoveReplica ends replication to a replica, and leaves that stream as it is.
func (a *Admin) RemoveReplica(ctx context.Context, path, replica string) error {
	return a.change(ctx, "stream replica remove", url.Values{"path": {path}, "replica": {replica}})
}

// Replicas lists a stream's replicas.
func (a *Admin) Replicas(ctx context.Context, path string) ([]stream.Replica, error) {
	return maprrest.List[maprrest.Replica](ctx, a.rest, "stream replica list", url.Values{"path": {path}})
}

// AddUpstream lets upstream replicate into the stream at path.
func (a *Admin) AddUpstream(ctx context.Context, path, upstream string) error {
	return a.change(ctx, "stream upstream add", url.Values{"path": {path}, "upstream": {upstream}})
}

// RemoveUpstream undoes [Admin.AddUpstream].
func (a *Admin) RemoveUpstream(ctx context.Context, path, upstream string) error {
	return a.change(ctx, "stream upstream remove", url.Values{"path": {path}, "upstream": {upstream}})
}

// Upstreams lists the streams that may replicate into the one at path.
func (a *Admin) Upstreams(ctx context.Context, path string) ([]stream.Upstream, error) {
	return maprrest.List[maprrest.Upstream](ctx, a.rest, "stream upstream list", url.Values{"path": {path}})
}

func linkParams(path, replica string, o stream.LinkOptions) url.Values {
	params := url.Values{"path": {path}, "replica": {replica}}
	setOption(params, "synchronous", o.Synchronous)
	setOption(params, "throttle", o.Throttle)
	setOption(params, "networkencryption", o.NetworkEncryption)
	setText(params, "networkcompression", o.NetworkCompression)
	return params
}
