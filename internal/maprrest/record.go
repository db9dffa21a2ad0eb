package maprrest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
)

// Record is a JSON object that remembers the order of its fields, on which
// the order of a table's columns depends.
type Record []Field

// Field is one member of a [Record].
type Field struct {
	Name  string
	Value json.RawMessage
}

// Text returns a string value without its quotes, and any other as JSON.
func (f Field) Text() string {
	var text string
	if json.Unmarshal(f.Value, &text) == nil {
		return text
	}
	return string(f.Value)
}

// Records converts each item to its wire form, and that to a [Record].
func Records[T, Wire any](items []T, convert func(T) Wire) ([]Record, error) {
	records := make([]Record, len(items))
	for i, item := range items {
		encoded, err := marshal(convert(item))
		if err != nil {
			return nil, err
		}
		if err := records[i].UnmarshalJSON(encoded); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// MarshalJSON implements [json.Marshaler].
func (r Record) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, field := range r {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(strconv.AppendQuote(out, field.Name), ':'), field.Value...)
	}
	return append(out, '}'), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (r *Record) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return fmt.Errorf("record %.40q is not a JSON object", data)
	}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		field := Field{Name: fmt.Sprint(name)}
		if err := decoder.Decode(&field.Value); err != nil {
			return err
		}
		*r = append(*r, field)
	}
	return nil
}
