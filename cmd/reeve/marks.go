package main

import "github.com/spf13/cobra"

// mark is an annotation of a command, which changes how the command line treats it.
type mark string

const (
	// summedUp has --json print one summary, however the command ends.
	summedUp mark = "summary"
	// deliberate is for a command whose effect on the wrong thread could not be taken back. It takes no id that may match by chance.
	deliberate mark = "deliberate"
)

// marked returns a command's annotations.
func marked(marks ...mark) map[string]string {
	annotations := map[string]string{}
	for _, m := range marks {
		annotations[string(m)] = "yes"
	}
	return annotations
}

func (m mark) isOn(cmd *cobra.Command) bool { return cmd.Annotations[string(m)] != "" }
