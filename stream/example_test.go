package stream_test

import (
	"errors"
	"fmt"

	"github.com/rivulet-streams/rivulet/stream"
)

func ExampleOptions() {
	settings, err := stream.Defaults("app").With(stream.Options{DefaultPartitions: new(3), AutoCreate: new(false)})
	fmt.Println(settings.DefaultPartitions, settings.AutoCreate, settings.TTL, err)
	// Output: 3 false 604800 <nil>
}

func ExampleError() {
	_, err := stream.Defaults("app").With(stream.Options{DefaultPartitions: new(0)})
	if refusal, refused := errors.AsType[*stream.Error](err); refused {
		fmt.Println(errors.Is(err, stream.ErrInvalid), refusal.Field)
		fmt.Println(refusal)
	}
	// Output:
	// true defaultpartitions
	// defaultpartitions is 0; it must be between 1 and 4096
}
