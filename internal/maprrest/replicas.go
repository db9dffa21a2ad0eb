package maprrest

import (
	"github.com/rivulet-streams/rivulet/stream"
)

// Replica is a record of "stream replica list".
type Replica struct {
	Cluster            string              `json:"cluster"`
	Stream             stream.Path         `json:"stream"`
	Type               string              `json:"type"`
	ReplicaPath        stream.Path         `json:"replicaPath"`
	State              stream.ReplicaState `json:"replicaState"`
	Paused             bool                `json:"paused"`
	Throttle           bool                `json:"throttle"`
	Index              int                 `json:"idx"`
	NetworkEncryption  bool                `json:"networkencryption"`
	Synchronous        bool                `json:"synchronous"`
	NetworkCompression stream.Compression  `json:"networkcompression"`
	CopiesExisting     bool                `json:"propagateExistingData"`
	UpToDate           bool                `json:"isUptodate"`
	OldestPending      int64               `json:"minPendingTS"`
	NewestPending      int64               `json:"maxPendingTS"`
	PendingBytes       int64               `json:"bytesPending"`
	PendingMessages    int64               `json:"putsPending"`
	// PendingBuckets counts MapR's units of queued work. Scripts wait for 0.
	PendingBuckets int64           `json:"bucketsPending"`
	CopyPercent    int             `json:"copyTableCompletionPercentage"`
	Problem        *replicaProblem `json:"errors,omitempty"`
}

type replicaProblem struct {
	Code string
	Host string
	Msg  string
}

// FromReplica returns the record of r.
func FromReplica(r stream.Replica) Replica {
	record := Replica{
		Cluster: r.Cluster, Stream: r.Path, Type: "MapRStream", ReplicaPath: r.Path, State: r.State, Paused: r.Paused, Index: r.Index,
		Throttle: r.Throttle, NetworkEncryption: r.NetworkEncryption, Synchronous: r.Synchronous, NetworkCompression: r.NetworkCompression,
		CopiesExisting: r.CopiesExisting, CopyPercent: r.CopyPercent, UpToDate: r.UpToDate,
		OldestPending: toMillis(r.OldestPending), NewestPending: toMillis(r.NewestPending),
		PendingBytes: r.PendingBytes, PendingMessages: r.PendingMessages, PendingBuckets: min(r.PendingMessages, 1),
	}
	if r.Problem != nil {
		record.Problem = &replicaProblem{r.Problem.Code, "localhost", r.Problem.Message}
	}
	return record
}

// Value undoes [FromReplica].
func (r Replica) Value() stream.Replica {
	value := stream.Replica{
		Cluster: r.Cluster, Path: r.ReplicaPath, State: r.State, Paused: r.Paused, Index: r.Index,
		Link:           stream.Link{Throttle: r.Throttle, NetworkEncryption: r.NetworkEncryption, Synchronous: r.Synchronous, NetworkCompression: r.NetworkCompression},
		CopiesExisting: r.CopiesExisting, CopyPercent: r.CopyPercent, UpToDate: r.UpToDate,
		OldestPending: fromMillis(r.OldestPending), NewestPending: fromMillis(r.NewestPending),
		PendingBytes: r.PendingBytes, PendingMessages: r.PendingMessages,
	}
	if r.Problem != nil {
		value.Problem = &stream.ReplicaProblem{Code: r.Problem.Code, Message: r.Problem.Msg}
	}
	return value
}

// Upstream is a record of "stream upstream list".
type Upstream struct {
	Cluster string      `json:"cluster"`
	Path    stream.Path `json:"stream"`
	Index   int         `json:"idx"`
	UUID    string      `json:"uuid"`
}

// FromUpstream returns the record of u.
func FromUpstream(u stream.Upstream) Upstream { return Upstream(u) }

// Value undoes [FromUpstream].
func (r Upstream) Value() stream.Upstream { return stream.Upstream(r) }
