package maprrest

import (
	"time"

	"github.com/rivulet-streams/rivulet/stream"
)

// Stream is the record of "stream info".
type Stream struct {
	Path              stream.Path          `json:"path"`
	PhysicalSize      int64                `json:"physicalsize"`
	LogicalSize       int64                `json:"logicalsize"`
	Topics            int                  `json:"numtopics"`
	DefaultPartitions int                  `json:"defaultpartitions"`
	TTL               stream.Seconds       `json:"ttl"`
	Compression       stream.Compression   `json:"compression"`
	AutoCreate        bool                 `json:"autocreate"`
	ProducePerm       *stream.ACE          `json:"produceperm,omitempty"`
	ConsumePerm       *stream.ACE          `json:"consumeperm,omitempty"`
	TopicPerm         *stream.ACE          `json:"topicperm,omitempty"`
	CopyPerm          *stream.ACE          `json:"copyperm,omitempty"`
	AdminPerm         *stream.ACE          `json:"adminperm,omitempty"`
	Changelog         bool                 `json:"ischangelog"`
	TimestampType     stream.TimestampType `json:"defaulttimestamptype"`
	Compact           bool                 `json:"compact"`
	MinCompactionLag  stream.Millis        `json:"mincompactionlag"`
	DeleteRetention   stream.Millis        `json:"deleteretention"`
	ThrottleFactor    int                  `json:"throttlefactor"`
	ProducerIDExpiry  stream.Seconds       `json:"pidexpirysecs"`
}

func (r *Stream) aces() map[stream.Permission]**stream.ACE {
	return map[stream.Permission]**stream.ACE{
		stream.ProducePerm: &r.ProducePerm, stream.ConsumePerm: &r.ConsumePerm, stream.TopicPerm: &r.TopicPerm,
		stream.CopyPerm: &r.CopyPerm, stream.AdminPerm: &r.AdminPerm,
	}
}

// FromStream returns the record of info.
func FromStream(info stream.Info) Stream {
	r := Stream{
		Path: info.Path, PhysicalSize: info.Physical, LogicalSize: info.Logical, Topics: info.Topics,
		DefaultPartitions: info.DefaultPartitions, TTL: info.TTL, Compression: info.Compression, AutoCreate: info.AutoCreate,
		Changelog: info.Changelog, TimestampType: info.DefaultTimestampType, Compact: info.Compact,
		MinCompactionLag: info.MinCompactionLag, DeleteRetention: info.DeleteRetention, ProducerIDExpiry: info.ProducerIDExpiry,
	}
	if info.Permissions != nil {
		for permission, field := range r.aces() {
			*field = new(info.Permissions[permission])
		}
	}
	return r
}

// Value undoes [FromStream].
func (r Stream) Value() stream.Info {
	info := stream.Info{
		Path: r.Path, Sizes: stream.Sizes{Physical: r.PhysicalSize, Logical: r.LogicalSize}, Topics: r.Topics,
		Settings: stream.Settings{
			DefaultPartitions: r.DefaultPartitions, TTL: r.TTL, Compression: r.Compression, AutoCreate: r.AutoCreate,
			Changelog: r.Changelog, DefaultTimestampType: r.TimestampType, Compact: r.Compact,
			MinCompactionLag: r.MinCompactionLag, DeleteRetention: r.DeleteRetention, ProducerIDExpiry: r.ProducerIDExpiry,
		},
	}
	if r.AdminPerm != nil {
		info.Permissions = stream.Permissions{}
		for permission, field := range r.aces() {
			if *field != nil {
				info.Permissions[permission] = **field
			}
		}
	}
	return info
}

// Topic is a record of "stream topic list".
type Topic struct {
	Name         string        `json:"topic"`
	Partitions   int           `json:"partitions"`
	Consumers    int           `json:"consumers"`
	PhysicalSize int64         `json:"physicalsize"`
	LogicalSize  int64         `json:"logicalsize"`
	MaxLag       stream.Millis `json:"maxlag"`
}

// FromTopic returns the record of t.
func FromTopic(t stream.TopicInfo) Topic {
	return Topic{t.Name, t.Partitions, t.Consumers, t.Physical, t.Logical, t.MaxLag}
}

// Value undoes [FromTopic].
func (r Topic) Value() stream.TopicInfo {
	return stream.TopicInfo{
		Name: r.Name, Partitions: r.Partitions, Consumers: r.Consumers, MaxLag: r.MaxLag,
		Sizes: stream.Sizes{Physical: r.PhysicalSize, Logical: r.LogicalSize},
	}
}

// Partition is a record of "stream topic info".
type Partition struct {
	ID                  int32                `json:"partitionid"`
	PhysicalSize        int64                `json:"physicalsize"`
	LogicalSize         int64                `json:"logicalsize"`
	MaxOffset           int64                `json:"maxoffset"`
	MinCommitted        int64                `json:"minoffsetacrossconsumers"`
	MinTime             Time                 `json:"mintimestamp"`
	MaxTime             Time                 `json:"maxtimestamp"`
	MinCommittedTime    Time                 `json:"mintimestampacrossconsumers"`
	FID                 string               `json:"fid"`
	Master              string               `json:"master"`
	Servers             string               `json:"servers"`
	TimestampType       stream.TimestampType `json:"timestamptype"`
	CompactionCompleted Time                 `json:"logcompactionlastcompleted"`
}

// fileServer is where a one-node cluster would keep every partition.
const fileServer = "localhost:5660"

// FromPartition returns the record of p.
func FromPartition(p stream.PartitionInfo) Partition {
	return Partition{
		ID: p.ID, PhysicalSize: p.Physical, LogicalSize: p.Logical, MaxOffset: p.MaxOffset, MinCommitted: p.MinCommitted,
		MinTime: Time(p.MinTime), MaxTime: Time(p.MaxTime), MinCommittedTime: Time(p.MinCommittedTime),
		FID: p.FID, Master: fileServer, Servers: fileServer, TimestampType: p.TimestampType, CompactionCompleted: Time(p.CompactedAt),
	}
}

// Value undoes [FromPartition].
func (r Partition) Value() stream.PartitionInfo {
	return stream.PartitionInfo{
		ID: r.ID, Sizes: stream.Sizes{Physical: r.PhysicalSize, Logical: r.LogicalSize}, MaxOffset: r.MaxOffset, MinCommitted: r.MinCommitted,
		MinTime: time.Time(r.MinTime), MaxTime: time.Time(r.MaxTime), MinCommittedTime: time.Time(r.MinCommittedTime),
		FID: r.FID, TimestampType: r.TimestampType, CompactedAt: time.Time(r.CompactionCompleted),
	}
}
