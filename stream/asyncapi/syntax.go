package asyncapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxAliased is how many values a file's aliases may stand for in all.
const maxAliased = 2_000_000

// parseTree returns the tree of a YAML or JSON text, with line numbers. JSON
// has its own parser because YAML's refuses some of its escapes.
func parseTree(text []byte, name string) (*yaml.Node, error) {
	if json.Valid(text) || strings.EqualFold(filepath.Ext(name), ".json") {
		return parseJSON(text, name)
	}
	documents, err := parseYAML(text)
	switch {
	case err != nil:
		return nil, yamlError(err, text, name)
	case len(documents) == 0:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag, Line: 1}, nil
	case len(documents) > 1:
		return nil, &Error{Position{name, documents[1].Line}, "a second YAML document starts here; put each in a file of its own"}
	}
	root := documents[0].Content[0]
	_, err = (&aliases{name: name, sizes: map[*yaml.Node]int{}}).measure(root)
	return root, err
}

// parseYAML returns the documents in text that are not empty.
func parseYAML(text []byte) (documents []*yaml.Node, _ error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		case document.Content[0].Tag != nullTag:
			documents = append(documents, &document)
		}
	}
}

var yamlErrorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// yamlError places an error on the first line at which the text fails so. The
// parser's own line is often that of the enclosing block, far above the fault.
func yamlError(err error, text []byte, name string) error {
	ends := []int{0}
	for line := range bytes.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(line))
	}
	line := 1 + sort.Search(len(ends)-2, func(i int) bool {
		_, sooner := parseYAML(text[:ends[i+1]])
		return sooner != nil && sooner.Error() == err.Error()
	})
	written := bytes.TrimRight(bytes.TrimLeft(text[ends[line-1]:ends[line]], " "), "\r\n")
	return &Error{Position{name, line}, fmt.Sprintf("invalid YAML: %s, in %.80q", yamlErrorPrefix.ReplaceAllString(err.Error(), ""), written)}
}

// aliases measures what a tree would grow to, without growing it.
type aliases struct {
	name string
	// sizes holds the anchored nodes that have been measured to their end.
	sizes map[*yaml.Node]int
	total int
}

func (a *aliases) measure(n *yaml.Node) (int, error) {
	if n.Kind == yaml.AliasNode {
		size, finished := a.sizes[n.Alias]
		if !finished {
			return 0, &Error{Position{a.name, n.Line}, fmt.Sprintf("alias *%s is inside the value that it stands for", n.Value)}
		}
		if a.total += size; a.total > maxAliased {
			return 0, &Error{Position{a.name, n.Line}, fmt.Sprintf("the aliases up to *%s expand to more than %d values, which is the limit", n.Value, maxAliased)}
		}
		return size, nil
	}
	size := 1
	for _, child := range n.Content {
		childSize, err := a.measure(child)
		if err != nil {
			return 0, err
		}
		size += childSize
	}
	if n.Anchor != "" {
		a.sizes[n] = size
	}
	return size, nil
}

func parseJSON(text []byte, name string) (*yaml.Node, error) {
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); bad {
		line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
		return nil, &Error{Position{name, line}, "invalid JSON: " + syntax.Error()}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	open := []*yaml.Node{{}}
	for line, counted := 1, int64(0); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0].Content[0], nil
		} else if err != nil {
			return nil, &Error{Position{name, line}, "invalid JSON: " + err.Error()}
		}
		line += bytes.Count(text[counted:decoder.InputOffset()], []byte("\n"))
		counted = decoder.InputOffset()
		n := &yaml.Node{Kind: yaml.ScalarNode, Line: line}
		switch token {
		case json.Delim('}'), json.Delim(']'):
			open = open[:len(open)-1]
			continue
		case json.Delim('{'):
			n.Kind = yaml.MappingNode
		case json.Delim('['):
			n.Kind = yaml.SequenceNode
		case nil:
			n.Tag = nullTag
		default:
			n.Value = fmt.Sprint(token)
		}
		parent := open[len(open)-1]
		parent.Content = append(parent.Content, n)
		if n.Kind != yaml.ScalarNode {
			open = append(open, n)
		}
	}
}
