package stream_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/stream"
)

func TestACEsMatch(t *testing.T) {
	ana := stream.Identity{User: "ana", Groups: []string{"ops", "interns"}, Roles: []string{"reader"}}
	for ace, want := range map[stream.ACE]bool{
		"p":                               true,
		" p ":                             true,
		"":                                false,
		"u:ana":                           true,
		"u:Ana":                           false,
		"g:ana":                           false,
		"r:reader":                        true,
		"!u:bob":                          true,
		"!!u:bob":                         false,
		"u:bob|g:ops":                     true,
		"g:ops & !g:interns":              false,
		"u:bob | (g:ops & !g:interns)":    false,
		"u:ana | u:bob & u:carl":          true,
		"(u:ana | u:bob) & u:carl":        false,
		"!u:ana & u:bob | r:reader":       true,
		"!(u:bob | u:carl) & ( g:ops )  ": true,
	} {
		if match, err := ace.Compile(); err != nil || match(ana) != want {
			t.Errorf("%q: error %v, or it does not give %v", ace, err, want)
		}
	}
}

func TestMalformedACEsSayWhy(t *testing.T) {
	for ace, want := range map[string]string{
		"ana":                           "expected u:USER, g:GROUP or r:ROLE at position 1",
		"u:":                            "expected u:USER",
		"u:a u:b":                       "expected & or | at position 5",
		"u:a,u:b":                       "expected & or | at position 4",
		"u:a |":                         "at the end",
		"u:a && u:b":                    "position 6",
		"(u:a":                          "expected )",
		"u:a)":                          "expected & or |",
		"p | u:a":                       "must stand alone",
		"!p":                            "must stand alone",
		strings.Repeat("(", 65) + "u:a": "more than 64 levels",
		strings.Repeat("!", 65) + "u:a": "more than 64 levels",
		strings.Repeat("u:a|", 17000):   "the limit is 65536",
	} {
		if _, err := stream.ACE(ace).Compile(); !errors.Is(err, stream.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v, want %q", ace, err, want)
		}
	}
	deepest := stream.ACE(strings.Repeat("(", 64) + "u:a" + strings.Repeat(")", 64))
	if _, err := deepest.Compile(); err != nil {
		t.Errorf("64 levels: %v", err)
	}
}

func FuzzACE(f *testing.F) {
	f.Add("u:ana | (g:ops & !g:interns)")
	f.Fuzz(func(t *testing.T, text string) {
		match, err := stream.ACE(text).Compile()
		negated, negatedErr := stream.ACE("!(" + text + ")").Compile()
		if who := (stream.Identity{User: "ana", Groups: []string{"ops"}}); err == nil && negatedErr == nil && match(who) == negated(who) {
			t.Errorf("%q equals its own negation", text)
		}
	})
}
