package maprcli

import (
	stdflag "flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = stdflag.Bool("update", false, "rewrite the list of commands in docs/maprcli.md")

func commandList() string {
	var out strings.Builder
	out.WriteString("| Command | Required | Optional | Purpose |\n|---|---|---|---|\n")
	for _, c := range programTable() {
		flags := map[bool][]string{}
		for _, f := range c.flags {
			if f.set != nil {
				flags[f.required] = append(flags[f.required], "`-"+f.name+"`")
			}
		}
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", c.name, strings.Join(flags[true], " "), strings.Join(flags[false], " "), c.summary)
	}
	return out.String()
}

func TestDocsListEveryCommand(t *testing.T) {
	const page, begin, end = "../docs/maprcli.md", "<!-- begin: go test ./maprcli -update -->\n", "<!-- end -->\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), begin)
	listed, after, found := strings.Cut(rest, end)
	switch want := commandList(); {
	case !found:
		t.Fatalf("%s has lost the markers around its list of commands", page)
	case *update:
		if err := os.WriteFile(page, []byte(before+begin+want+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case listed != want:
		t.Errorf("%s is out of date; run: go test ./maprcli -update", page)
	}
}
