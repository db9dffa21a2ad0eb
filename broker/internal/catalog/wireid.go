package catalog

import (
	"crypto/sha256"
	"strings"

	"github.com/rivulet-streams/rivulet/stream"
)

// WireID is a topic's id on the Kafka wire. franz-go ties an id to one name and
// never adopts another, so the id comes from the name: it outlives deletion, and
// each way of spelling the name has its own. The last two bits give the spelling.
type WireID = [16]byte

type spelling byte

const (
	fullSpelling spelling = iota
	plainSpelling
	clusterSpelling
	// otherSpelling is any other way to write the path, such as a relative one.
	otherSpelling

	spellingMask = 3
)

func wireID(t stream.Topic) WireID {
	var buffer [128]byte
	sum := sha256.Sum256(append(append(append(buffer[:0], t.Stream...), ':'), t.Name...))
	id := WireID(sum[:])
	// Kafka's tools print ids in base64, and take a leading '-' for a flag.
	id[0] &= 0x7f
	id[len(id)-1] &^= spellingMask
	return id
}

// WireIDOf returns the id of a topic under the name that a caller wrote.
func WireIDOf(r stream.Resolver, t stream.Topic, written string) WireID {
	form := otherSpelling
	switch path, _ := stream.Split(written); {
	case path == "":
		form = plainSpelling
	case path == string(t.Stream):
		form = fullSpelling
	case strings.TrimPrefix(path, "/mapr/"+r.Cluster) == string(t.Stream):
		form = clusterSpelling
	}
	id := wireID(t)
	id[len(id)-1] |= byte(form)
	return id
}

// NameOf returns the spelling that an existing or provisional topic's id stands for.
func (c *Catalog) NameOf(id WireID) (string, bool) {
	form := spelling(id[len(id)-1] & spellingMask)
	id[len(id)-1] &^= spellingMask
	var name stream.Topic
	if t := c.byWireID[id]; t != nil {
		name = t.Name()
	} else if shown, ok := c.provisional.byID(id); ok {
		name = shown.name
	} else if id == wireID(OffsetsTopic()) {
		name = OffsetsTopic()
	} else {
		return "", false
	}
	switch form {
	case plainSpelling:
		// The topic maps may have changed since the id was given out.
		return name.Name, c.Resolver("").Listed(name) == name.Name
	case clusterSpelling:
		return "/mapr/" + c.meta.Cluster + name.String(), true
	}
	return name.String(), true
}
