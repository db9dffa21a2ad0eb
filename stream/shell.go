package stream

import "strings"

// CommandLine joins words into a line that a POSIX shell splits back into
// exactly those words.
func CommandLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, specialToShell) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func specialToShell(r rune) bool {
	return !legalInTopic(r) && !strings.ContainsRune("/:,@+=", r)
}
