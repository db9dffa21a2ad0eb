package fault

import (
	"reflect"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/stream"
)

// A Kafka response repeats its request's nested lists of groups, topics and
// partitions, and kmsg gives the fields of both the same names in every request.
// Walking them by those names lets a rule match and refuse any request, with no
// code for each. This runs only while a rule is in effect.

const noPartition = -1

// Part is the smallest piece of a request that can be refused by itself. It has
// whichever of a topic, a partition and a group the request names.
type Part struct {
	Topic     stream.Topic
	Partition int32
	Group     string
	// Err, if it is set, is what the part is to be refused with.
	Err error

	// refusable is set if the response has a place for the part's error.
	refusable bool
	// wholeGroup is set if Err is not particular to a topic.
	wholeGroup bool
}

// list is a field of a request that a field of its response answers entry by entry.
type list struct {
	asked, answered string
	// name is the field of an answer that repeats an entry which is a bare name or number.
	name string
}

var lists = []list{
	{"Groups", "Groups", "Group"},
	{"Topics", "Topics", ""},
	{"TopicNames", "Topics", "Topic"},
	{"Partitions", "Partitions", "Partition"},
	{"Resources", "Resources", ""},
	{"Markers", "Markers", ""},
	{"CoordinatorKeys", "Coordinators", "Key"},
	{"TransactionalIDs", "TransactionStates", "TransactionalID"},
}

// entry is a request, or one element of a list in it.
type entry struct {
	reflect.Value
	// name stands for the field's name if the element is bare.
	name string
	// answer is the type that answers it.
	answer reflect.Type
}

func entryOf(request kmsg.Request) entry {
	return entry{Value: reflect.ValueOf(request).Elem(), answer: reflect.TypeOf(request.ResponseKind()).Elem()}
}

// field returns the zero Value for one that is missing or null.
func (e entry) field(name string) reflect.Value {
	if e.Kind() == reflect.Struct {
		return reflect.Indirect(e.FieldByName(name))
	} else if e.name == name {
		return e.Value
	}
	return reflect.Value{}
}

func (e entry) text(name string) string {
	if field := e.field(name); field.IsValid() {
		return field.String()
	}
	return ""
}

// lists returns those of e's lists whose entries can get errors of their own.
func (e entry) lists() (found []list) {
	for _, l := range lists {
		if e.Kind() == reflect.Struct && e.field(l.asked).IsValid() {
			if answered, ok := e.answer.FieldByName(l.answered); ok && holdsErrors(answered.Type.Elem()) {
				found = append(found, l)
			}
		}
	}
	return found
}

// children returns the entries of the list that this version of the request uses.
func (e entry) children() (list, []entry) {
	for _, l := range e.lists() {
		if asked := e.field(l.asked); asked.Len() > 0 {
			children := make([]entry, asked.Len())
			for i := range children {
				children[i] = e.child(l, asked.Index(i))
			}
			return l, children
		}
	}
	return list{}, nil
}

func (e entry) child(l list, element reflect.Value) entry {
	answered, _ := e.answer.FieldByName(l.answered)
	return entry{element, l.name, answered.Type.Elem()}
}

func hasErrorCode(answer reflect.Type) bool {
	_, has := answer.FieldByName("ErrorCode")
	return has
}

func holdsErrors(answer reflect.Type) bool {
	for _, l := range lists {
		if inner, ok := answer.FieldByName(l.answered); ok && inner.Type.Elem().Kind() == reflect.Struct && holdsErrors(inner.Type.Elem()) {
			return true
		}
	}
	return hasErrorCode(answer)
}

// Parts splits a request, which has at least one. resolve finds a topic by its
// name or, if that is empty, by its id.
func Parts(request kmsg.Request, resolve func(name string, id [16]byte) stream.Topic) (parts []Part) {
	coordinator, findsCoordinator := request.(*kmsg.FindCoordinatorRequest)
	var walk func(entry, Part)
	walk = func(e entry, p Part) {
		name, id := e.text("Topic"), [16]byte{}
		if field := e.field("TopicID"); field.IsValid() {
			id = field.Interface().([16]byte)
		} else if kind := e.field("ResourceType"); kind.IsValid() && kind.Int() == int64(kmsg.ConfigResourceTypeTopic) {
			name = e.text("ResourceName")
		}
		if name != "" || id != [16]byte{} {
			p.Topic = resolve(name, id)
		}
		if field := e.field("Partition"); field.IsValid() {
			p.Partition = int32(field.Int())
		}
		if group := e.text("Group"); group != "" {
			p.Group = group
		} else if findsCoordinator && coordinator.CoordinatorType == 0 {
			p.Group = e.text("CoordinatorKey") + e.text("Key")
		}
		_, children := e.children()
		for _, child := range children {
			walk(child, p)
		}
		if children == nil {
			p.refusable = hasErrorCode(e.answer) && !ignoresOwnCode(request, e.answer)
			parts = append(parts, p)
		}
	}
	walk(entryOf(request), Part{Partition: noPartition})
	return parts
}

// ignoresOwnCode reports whether a client would not take a response's ErrorCode for a refusal.
func ignoresOwnCode(request kmsg.Request, answer reflect.Type) bool {
	// Metadata's only tells a client to start afresh, and the other's came late.
	return answer == reflect.TypeFor[kmsg.MetadataResponse]() || request.Key() == int16(kmsg.DescribeLogDirs) && request.GetVersion() < 3
}

// named says what the parts of some kind of request can have.
type named struct{ topic, partition, group bool }

func namedBy(key kmsg.Key) (n named) {
	var walk func(entry)
	walk = func(e entry) {
		has := func(name string) bool {
			return e.Kind() == reflect.Struct && e.FieldByName(name).IsValid() || e.field(name).IsValid()
		}
		n.topic = n.topic || has("Topic") || has("ResourceName")
		n.partition = n.partition || has("Partition")
		n.group = n.group || has("Group") || has("CoordinatorKey")
		for _, l := range e.lists() {
			walk(e.child(l, reflect.Zero(e.field(l.asked).Type().Elem())))
		}
	}
	walk(entryOf(key.Request()))
	return n
}
