package client

import (
	"context"
	"fmt"
	"net/url"

	"github.com/rivulet-streams/rivulet/internal/maprrest"
	"github.com/rivulet-streams/rivulet/stream"
)

// Admin does what maprcli does, over REST. A refusal is a [*stream.Error], so
// [errors.Is] tells its kind. An Admin is safe for concurrent use.
type Admin struct {
	rest maprrest.Client
}

// NewAdmin returns an Admin for the broker at cfg.URL. It connects on first use.
func NewAdmin(cfg Config) (*Admin, error) {
	if u, err := url.Parse(cfg.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, stream.Errorf(stream.ErrInvalid, "an Admin needs the broker's http:// or https:// URL, not %q", cfg.URL)
	}
	return &Admin{maprrest.Client{HTTP: cfg.HTTPClient(), URL: cfg.URL, User: cfg.User, Password: cfg.Password}}, nil
}

// Close releases a's connections.
func (a *Admin) Close() error {
	a.rest.HTTP.CloseIdleConnections()
	return nil
}

// CreateStream creates a stream, and any directories that its path needs.
func (a *Admin) CreateStream(ctx context.Context, path string, o stream.Options) error {
	return a.change(ctx, "stream create", streamParams(path, o))
}

// EditStream changes the settings that o names.
func (a *Admin) EditStream(ctx context.Context, path string, o stream.Options) error {
	return a.change(ctx, "stream edit", streamParams(path, o))
}

// DeleteStream deletes a stream with all its topics.
func (a *Admin) DeleteStream(ctx context.Context, path string) error {
	return a.change(ctx, "stream delete", url.Values{"path": {path}})
}

// PurgeStream reclaims the space of expired and deleted messages. It removes
// nothing that can still be read.
func (a *Admin) PurgeStream(ctx context.Context, path string) error {
	return a.change(ctx, "stream purge", url.Values{"path": {path}})
}

// StreamInfo describes a stream.
func (a *Admin) StreamInfo(ctx context.Context, path string) (stream.Info, error) {
	return maprrest.One[maprrest.Stream](ctx, a.rest, "stream info", url.Values{"path": {path}})
}

// RecentStreams lists the streams on which the caller holds any permission,
// newest first.
func (a *Admin) RecentStreams(ctx context.Context) ([]stream.Path, error) {
	return maprrest.List[maprrest.RecentStream](ctx, a.rest, "stream listrecent", nil)
}

// CreateTopic creates a topic in the stream at path.
func (a *Admin) CreateTopic(ctx context.Context, path, topic string, o stream.TopicOptions) error {
	return a.change(ctx, "stream topic create", topicParams(path, topic, o))
}

// EditTopic adds partitions to a topic, or changes its timestamp type.
func (a *Admin) EditTopic(ctx context.Context, path, topic string, o stream.TopicOptions) error {
	return a.change(ctx, "stream topic edit", topicParams(path, topic, o))
}

// DeleteTopic deletes a topic with its messages and cursors.
func (a *Admin) DeleteTopic(ctx context.Context, path, topic string) error {
	return a.change(ctx, "stream topic delete", url.Values{"path": {path}, "topic": {topic}})
}

// Topics lists a stream's topics by name.
func (a *Admin) Topics(ctx context.Context, path string) ([]stream.TopicInfo, error) {
	return maprrest.List[maprrest.Topic](ctx, a.rest, "stream topic list", url.Values{"path": {path}})
}

// Partitions describes each partition of a topic.
func (a *Admin) Partitions(ctx context.Context, path, topic string) ([]stream.PartitionInfo, error) {
	return maprrest.List[maprrest.Partition](ctx, a.rest, "stream topic info", url.Values{"path": {path}, "topic": {topic}})
}

// Cursors lists the committed cursors that f matches.
func (a *Admin) Cursors(ctx context.Context, path string, f stream.Filter) ([]stream.Cursor, error) {
	return maprrest.List[maprrest.Cursor](ctx, a.rest, "stream cursor list", filterParams(path, f))
}

// DeleteCursors deletes the committed cursors that f matches. The zero Filter
// matches all of the stream's.
func (a *Admin) DeleteCursors(ctx context.Context, path string, f stream.Filter) error {
	return a.change(ctx, "stream cursor delete", filterParams(path, f))
}

// Assignments lists what each live group member reads, as far as f matches.
func (a *Admin) Assignments(ctx context.Context, path string, f stream.Filter) ([]stream.Assignment, error) {
	params := filterParams(path, f)
	params.Set("detail", "true")
	return maprrest.List[maprrest.Assignment](ctx, a.rest, "stream assign list", params)
}

func (a *Admin) change(ctx context.Context, command string, params url.Values) error {
	reply, err := a.rest.Call(ctx, command, params)
	if err != nil {
		return err
	}
	return reply.Err()
}

func streamParams(path string, o stream.Options) url.Values {
	params := url.Values{"path": {path}}
	setOption(params, "ttl", o.TTL)
	setOption(params, "autocreate", o.AutoCreate)
	setOption(params, "defaultpartitions", o.DefaultPartitions)
	setText(params, "defaulttimestamptype", o.DefaultTimestampType)
	setText(params, "compression", o.Compression)
	setOption(params, "compact", o.Compact)
	setOption(params, "mincompactionlag", o.MinCompactionLag)
	setOption(params, "deleteretention", o.DeleteRetention)
	setOption(params, "pidexpirysecs", o.ProducerIDExpiry)
	setOption(params, "ischangelog", o.Changelog)
	setText(params, "copymetafrom", o.CopyFrom)
	for permission, ace := range o.Permissions {
		params.Add(string(permission), string(ace))
	}
	return params
}

func topicParams(path, topic string, o stream.TopicOptions) url.Values {
	params := url.Values{"path": {path}, "topic": {topic}}
	setOption(params, "partitions", o.Partitions)
	setText(params, "timestamptype", o.TimestampType)
	return params
}

func filterParams(path string, f stream.Filter) url.Values {
	params := url.Values{"path": {path}}
	setText(params, "consumergroup", f.Group)
	setText(params, "topic", f.Topic)
	setOption(params, "partition", f.Partition)
	return params
}

func setOption[T any](params url.Values, name string, value *T) {
	if value != nil {
		params.Set(name, fmt.Sprint(*value))
	}
}

func setText[T ~string](params url.Values, name string, value T) {
	if value != "" {
		params.Set(name, string(value))
	}
}
