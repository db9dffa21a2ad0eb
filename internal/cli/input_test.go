package cli

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestLinesReadsTextAsPeopleSaveIt(t *testing.T) {
	for name, input := range map[string]io.Reader{
		"clean":         strings.NewReader("a\né\n"),
		"no last break": strings.NewReader("a\né"),
		"BOM and CRLF":  strings.NewReader("\uFEFFa\r\né\r\n"),
		"UTF-16":        strings.NewReader("\xff\xfea\x00\r\x00\n\x00\xe9\x00"),
		"interrupted":   io.MultiReader(strings.NewReader("a\né\nhalf a li"), iotest.ErrReader(context.Canceled)),
	} {
		var got []string
		for line, err := range lines(input) {
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			got = append(got, string(line))
		}
		if !slices.Equal(got, []string{"a", "é"}) {
			t.Errorf("%s: read %q", name, got)
		}
	}
}

func TestBadJSONLinesNameTheirFault(t *testing.T) {
	for line, want := range map[string]string{
		`hello`:                                  "invalid character 'h'",
		`["a"]`:                                  "a line cannot be a JSON array",
		`{"key": "k"}`:                           `no "value"`,
		`{"value": "a"} {"value": "b"}`:          "its own line",
		`{"value": "a", "value_base64": "YQ=="}`: "both value and value_base64",
		`{"value_base64": "?"}`:                  "base64",
		`{"value": "a", "partition": "1"}`:       "partition cannot be a JSON string",
		`{"value": "a", "timestamp": "monday"}`:  `timestamp "monday"`,
		"{\"value\": \"\xe9\"}":                  "not UTF-8",
	} {
		if _, err := parseJSONLine([]byte(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", line, err, want)
		}
	}
}

func TestATerminalIsShownNoControlCharacters(t *testing.T) {
	if got, want := string(escapeControls([]byte("é\t\x1b[2J\n\xff\u009b"))), "é\t"+`\x1b[2J\n\xff\u009b`; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}
