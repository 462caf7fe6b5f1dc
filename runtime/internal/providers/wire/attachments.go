package wire

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// TextOf gives a text attachment as a model is to read it. Its fence is longer than any within, so the file cannot close that and speak as the user.
func TextOf(file record.File) string {
	text := strings.TrimSuffix(string(file.Data), "\n")
	longest := 2
	run := 0
	for _, b := range file.Data {
		run++
		if b != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fmt.Sprintf("\n\nThe attached file %q:\n%s\n%s\n%s", file.Name, fence, text, fence)
}

// AttachedToCommand is why a slash command with attachments is not sent. A provider would drop them, or take their text for arguments.
func AttachedToCommand(name string) error {
	return fmt.Errorf("a command such as /%s takes no attachments: send them in a prompt of their own, or begin with another word", name)
}
