package franzgo

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/tests/internal/process"
)

// passWithoutABroker make a client, but pass even if nothing listens.
var passWithoutABroker = []string{"TestConsumeTopicRetrieval", "TestConsumeTopicRetrieval_Many", "TestUnknownGroupOffsetFetchPinned"}

// brokerTests names the suite's tests that reach a broker's address, directly
// or through helpers. The rest are unit tests, and say nothing about a broker.
func brokerTests(t *testing.T) []string {
	dir := strings.TrimSpace(process.Run(t, exec.Command("go", "list", "-f", "{{.Dir}}", suite)))
	paths, err := filepath.Glob(filepath.Join(dir, "*_test.go"))
	if err != nil {
		t.Fatal(err)
	}
	mentionedBy := map[string][]string{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok || function.Name.Name == "init" {
				continue
			}
			for node := range ast.Preorder(function.Body) {
				if name, ok := node.(*ast.Ident); ok {
					mentionedBy[name.Name] = append(mentionedBy[name.Name], function.Name.Name)
				}
			}
		}
	}
	reached := []string{"getSeedBrokers", "scramSeeds", "oauthSeeds"}
	for i := 0; i < len(reached); i++ {
		for _, function := range mentionedBy[reached[i]] {
			if !slices.Contains(reached, function) {
				reached = append(reached, function)
			}
		}
	}
	return slices.DeleteFunc(reached, func(name string) bool {
		return !strings.HasPrefix(name, "Test") || slices.Contains(passWithoutABroker, name)
	})
}
