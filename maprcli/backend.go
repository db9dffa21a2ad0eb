// Package maprcli is MapR's command line for streams. One table of commands
// drives parsing, help, completion and REST.
//
// A program turns its arguments into an [Invocation] with [Parse] and sends it
// to a broker's REST interface. The broker hands it to [Execute], which runs it
// on a [Backend]. So a script and a REST client always get the same answer.
package maprcli

import (
	"context"

	"github.com/rivulet-streams/rivulet/stream"
)

// Backend does what the commands ask, as one caller. It takes names as that
// caller wrote them, and refuses with a [*stream.Error].
type Backend interface {
	CreateStream(ctx context.Context, path string, o stream.Options) error
	EditStream(ctx context.Context, path string, o stream.Options) error
	DeleteStream(ctx context.Context, path string) error
	PurgeStream(ctx context.Context, path string) error
	StreamInfo(ctx context.Context, path string) (stream.Info, error)

	CreateTopic(ctx context.Context, path, topic string, o stream.TopicOptions) error
	EditTopic(ctx context.Context, path, topic string, o stream.TopicOptions) error
	DeleteTopic(ctx context.Context, path, topic string) error
	Topics(ctx context.Context, path string) ([]stream.TopicInfo, error)
	Partitions(ctx context.Context, path, topic string) ([]stream.PartitionInfo, error)

	Cursors(ctx context.Context, path string, f stream.Filter) ([]stream.Cursor, error)
	DeleteCursors(ctx context.Context, path string, f stream.Filter) error
	Assignments(ctx context.Context, path string, f stream.Filter) ([]stream.Assignment, error)
}
