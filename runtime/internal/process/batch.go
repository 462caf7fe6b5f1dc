package process

import (
	"fmt"
	"path/filepath"
	"strings"
)

// npm installs a program on Windows as a batch file, whose arguments cmd.exe
// parses as commands. Other systems build this file only to test it.

func isBatch(program string) bool {
	// Windows ignores dots and spaces at the end of a name.
	extension := strings.ToLower(filepath.Ext(strings.TrimRight(program, ". ")))
	return extension == ".cmd" || extension == ".bat"
}

// unquotable is what no quoting keeps as text for both cmd.exe and every program behind
// it: a line break ends the command, %NAME% expands within quotes, and programs
// differ on the one way to write a quote that cmd.exe allows.
const unquotable = "\r\n%\""

// batchLine is the command line on which cmd.exe runs a script with arguments that stay text.
func batchLine(script string, arguments []string) (string, error) {
	words := append([]string{script}, arguments...)
	for i, word := range words {
		if at := strings.IndexAny(word, unquotable); at >= 0 {
			return "", fmt.Errorf("%s is a batch file, which cannot be run with %q in its path or arguments: "+
				"set the provider's command to the program that it runs", script, word[at])
		}
		// Backslashes before the closing quote are doubled, or the program would take them to escape it.
		words[i] = `"` + word + word[len(strings.TrimRight(word, `\`)):] + `"`
	}
	// No AutoRun; extensions on, which npm's launchers need; ! is plain; and only the outer quotes are dropped.
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}
