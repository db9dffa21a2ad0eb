package fault

import (
	"reflect"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// identifiers are the fields that tie an answer to its entry in the request.
var identifiers = [...]string{"Group", "Topic", "TopicID", "Partition", "ResourceType", "ResourceName", "ProducerID", "Key", "TransactionalID"}

// Refuse takes the parts that have an Err out of request, whose [Parts] they are,
// so that they are never applied. It reports whether any part is left. Once the
// response to those is complete, addTo adds the refusals to it, as explain words them.
func Refuse(request kmsg.Request, parts []Part, explain func(error) (code int16, message *string)) (left bool, addTo func(kmsg.Response)) {
	r := refuser{parts, explain}
	refusals := request.ResponseKind()
	left, _ = r.divide(entryOf(request), reflect.ValueOf(refusals).Elem())
	return left, func(response kmsg.Response) {
		if left || request.Key() == int16(kmsg.Metadata) {
			merge(reflect.ValueOf(response).Elem(), reflect.ValueOf(refusals).Elem())
		} else {
			reflect.ValueOf(response).Elem().Set(reflect.ValueOf(refusals).Elem())
		}
	}
}

type refuser struct {
	// parts are those that the walk has yet to reach.
	parts   []Part
	explain func(error) (int16, *string)
}

// divide moves what is refused of e into answer. It returns the last part that
// it refused, if any, and whether it left any.
func (r *refuser) divide(e entry, answer reflect.Value) (left bool, refused *Part) {
	l, children := e.children()
	if children == nil {
		p := &r.parts[0]
		if r.parts = r.parts[1:]; p.Err == nil {
			return true, nil
		}
		r.setError(answer, p.Err)
		return false, p
	}
	asked, answered := e.field(l.asked), answer.FieldByName(l.answered)
	// A null list can ask for everything.
	kept := reflect.MakeSlice(asked.Type(), 0, len(children))
	for _, child := range children {
		childAnswer := child.blankAnswer()
		childLeft, childRefused := r.divide(child, childAnswer)
		if childLeft {
			kept = reflect.Append(kept, child.Value)
		}
		if childRefused != nil {
			refused = childRefused
			answered.Set(reflect.Append(answered, childAnswer))
		}
	}
	asked.Set(kept)
	// Clients look for an error of the group's, such as NOT_COORDINATOR, beside the group.
	if left = kept.Len() > 0; !left && refused.wholeGroup && e.text("Group") != "" && hasErrorCode(e.answer) {
		r.setError(answer, refused.Err)
	}
	return left, refused
}

func (r *refuser) setError(answer reflect.Value, err error) {
	code, message := r.explain(err)
	set(answer, "ErrorCode", reflect.ValueOf(code))
	set(answer, "ErrorMessage", reflect.ValueOf(*message))
	for _, name := range []string{"BaseOffset", "HighWatermark", "Offset"} {
		set(answer, name, reflect.ValueOf(int64(-1)))
	}
	// Some clients cannot read these as null.
	set(answer, "RecordBatches", reflect.ValueOf([]byte{}))
	set(answer, "Metadata", reflect.ValueOf(""))
}

func (e entry) blankAnswer() reflect.Value {
	answer := reflect.New(e.answer)
	answer.Interface().(interface{ Default() }).Default()
	for _, name := range identifiers {
		set(answer.Elem(), name, e.field(name))
	}
	return answer.Elem()
}

// set does nothing if there is no such field, or no value.
func set(answer reflect.Value, name string, value reflect.Value) {
	field := answer.FieldByName(name)
	if !field.IsValid() || !value.IsValid() {
		return
	}
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
	}
	reflect.Indirect(field).Set(value)
}

// merge adds the entries of one answer to another's, so that a topic or group is listed once.
func merge(into, from reflect.Value) {
	var merged []string
	for _, l := range lists {
		more, entries := from.FieldByName(l.answered), into.FieldByName(l.answered)
		if !more.IsValid() || slices.Contains(merged, l.answered) {
			continue
		}
		merged = append(merged, l.answered)
		present := map[identity]int{}
		for i := range entries.Len() {
			present[identify(entries.Index(i))] = i
		}
		for _, addition := range more.Seq2() {
			if i, ok := present[identify(addition)]; ok {
				merge(entries.Index(i), addition)
			} else {
				entries.Set(reflect.Append(entries, addition))
			}
		}
	}
}

type identity [len(identifiers)]any

func identify(answer reflect.Value) (id identity) {
	for i, name := range identifiers {
		if field := reflect.Indirect(answer.FieldByName(name)); field.IsValid() {
			id[i] = field.Interface()
		}
	}
	return id
}
