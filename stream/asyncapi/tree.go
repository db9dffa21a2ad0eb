package asyncapi

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	nullTag  = "!!null"
	mergeTag = "!!merge"
)

// file is one parsed file.
type file struct {
	name string
	root *yaml.Node
}

// value is a node with the file that holds it. The zero value is a missing one.
type value struct {
	node *yaml.Node
	file *file
}

func (f *file) value(n *yaml.Node) value {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return value{n, f}
}

func (v value) absent() bool { return v.node == nil || v.node.Tag == nullTag }

func (v value) is(kind yaml.Kind) bool { return !v.absent() && v.node.Kind == kind }

// text returns a scalar without stray spaces, and "" for anything else.
func (v value) text() string {
	if !v.is(yaml.ScalarNode) {
		return ""
	}
	return strings.TrimSpace(v.node.Value)
}

// items returns a list's items; any other value counts as a list of one.
func (v value) items() []value {
	if v.absent() {
		return nil
	}
	if !v.is(yaml.SequenceNode) {
		return []value{v}
	}
	items := make([]value, len(v.node.Content))
	for i, n := range v.node.Content {
		items[i] = v.file.value(n)
	}
	return items
}

func (v value) texts() []string {
	var texts []string
	for _, item := range v.items() {
		texts = append(texts, item.text())
	}
	return texts
}

func (v value) position() Position { return Position{v.file.name, v.node.Line} }

func (v value) errorf(format string, args ...any) error {
	return &Error{v.position(), fmt.Sprintf(format, args...)}
}

type field struct{ key, value value }

// object is a mapping with its merge keys, and perhaps its $ref, worked in.
type object struct {
	fields []field
	index  map[string]int
	// origin is the mapping at the end of the chain of references.
	origin *yaml.Node
	// hidden are the fields beside a $ref that its target has too.
	hidden []field
}

func (o object) get(name string) value {
	if i, ok := o.index[name]; ok {
		return o.fields[i].value
	}
	return value{}
}

// add adds f unless o has a field of that name, and reports whether it did.
func (o *object) add(f field) bool {
	name := f.key.text()
	if _, taken := o.index[name]; taken {
		return false
	}
	if o.index == nil {
		o.index = map[string]int{}
	}
	o.index[name] = len(o.fields)
	o.fields = append(o.fields, f)
	return true
}

// mapping returns the fields of v, a mapping, and leaves a $ref as it is.
func (fs *files) mapping(v value) (object, error) {
	if o, ok := fs.mappings[v.node]; ok {
		return o, nil
	}
	o := object{origin: v.node}
	var merged []value
	for i := 0; i+1 < len(v.node.Content); i += 2 {
		f := field{v.file.value(v.node.Content[i]), v.file.value(v.node.Content[i+1])}
		if f.key.node.Tag == mergeTag {
			merged = append(merged, f.value.items()...)
		} else if !o.add(f) {
			return object{}, f.key.errorf("%q is already defined on line %d", f.key.text(), o.fields[o.index[f.key.text()]].key.node.Line)
		}
	}
	for _, source := range merged {
		if !source.is(yaml.MappingNode) {
			return object{}, source.errorf("only a mapping can be merged with <<")
		}
		inherited, err := fs.mapping(source)
		if err != nil {
			return object{}, err
		}
		for _, f := range inherited.fields {
			o.add(f)
		}
	}
	fs.mappings[v.node] = o
	return o, nil
}
