package kstreams

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rivulet-streams/rivulet/internal/topicconfig"
	"github.com/rivulet-streams/rivulet/stream"
)

// Evidence helps to tell whose an internal topic is. A name alone cannot:
// "orders-v2-totals-changelog" may be store "v2-totals" of application
// "orders", or store "totals" of application "orders-v2".
type Evidence struct {
	// Groups are the broker's consumer groups. An application's is its id.
	Groups []Group
	// OtherIDs are further applications that the user knows of.
	OtherIDs []string
	// Writers holds, for some topics of the catalog, a client id that wrote there.
	Writers map[string]string
}

// Group is a consumer group.
type Group struct {
	ID      string
	Running bool
}

// Ownership sorts the internal topics whose names begin with an application's id.
type Ownership struct {
	// Own are the application's for certain.
	Own []stream.StoredTopic
	// Unsure could be its own, or those of an application with a longer id.
	Unsure []stream.StoredTopic
}

var (
	// generatedName is where a name that Kafka Streams made up begins.
	generatedName = regexp.MustCompile(`-(KSTREAM|KTABLE|COGROUPKSTREAM)-`)
	// streamsClient is the default client id of a Kafka Streams producer.
	streamsClient = regexp.MustCompile(`^(.+)-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}-StreamThread-\d+`)
)

// base returns an internal topic's bare name without the ending that marks it as one.
func base(bare string) (base string, internal bool) {
	if at := repartitionName.FindStringIndex(bare); at != nil {
		return bare[:at[0]], true
	}
	return strings.CutSuffix(bare, "-changelog")
}

// Candidates returns the topics of c that could be internal topics of id.
func Candidates(c stream.Catalog, id string) []stream.StoredTopic {
	var candidates []stream.StoredTopic
	for _, t := range c.Topics {
		_, bare := stream.Split(t.Name)
		if name, internal := base(bare); internal && strings.HasPrefix(name, id+"-") {
			candidates = append(candidates, t)
		}
	}
	return candidates
}

// Owned finds an application's internal topics, in either layout. The
// prediction needs no more than its id; its topics settle doubtful names.
func Owned(p Prediction, c stream.Catalog, e Evidence) Ownership {
	id := p.ApplicationID
	predicted := map[string]bool{}
	for _, t := range p.Topics {
		predicted[catalogName(c, t.Name, "")] = true
	}
	external := map[string]bool{}
	for _, name := range p.External {
		external[catalogName(c, name, "")] = true
	}
	others := slices.Clone(e.OtherIDs)
	for _, g := range e.Groups {
		others = append(others, g.ID)
	}
	others = slices.DeleteFunc(others, func(other string) bool { return !strings.HasPrefix(other, id+"-") })

	var o Ownership
	for _, t := range Candidates(c, id) {
		_, bare := stream.Split(t.Name)
		name, _ := base(bare)
		owner := statedOwner(t, e)
		switch generated := generatedName.FindStringIndex(name); {
		case external[t.Name]:
			continue
		case owner != "":
		case catalogName(c, bare, "") != t.Name:
			// The application could not reach this topic by its plain name.
			continue
		case predicted[t.Name]:
			owner = id
		case slices.ContainsFunc(others, func(other string) bool { return strings.HasPrefix(name, other+"-") }):
			continue
		case generated != nil:
			owner = name[:generated[0]]
		case !strings.Contains(name[len(id)+1:], "-"):
			owner = id
		default:
			o.Unsure = append(o.Unsure, t)
		}
		if owner == id {
			o.Own = append(o.Own, t)
		}
	}
	return o
}

// statedOwner returns the application that a topic's stream, mark or writer names.
func statedOwner(t stream.StoredTopic, e Evidence) string {
	path, _ := stream.Split(t.Name)
	if rest, ok := strings.CutPrefix(path, maprRoot); ok {
		id, _, _ := strings.Cut(rest, "/")
		return id
	}
	if id := t.Config[topicconfig.ApplicationID]; id != "" {
		return id
	}
	if m := streamsClient.FindStringSubmatch(e.Writers[t.Name]); m != nil && strings.Contains(t.Name, m[1]+"-") {
		return m[1]
	}
	return ""
}
