package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// This file marks the commands for which --json prints one summary, however they end.

const summaryAnnotation = "summary"

// summedUp returns the annotations of such a command.
func summedUp() map[string]string { return map[string]string{summaryAnnotation: "yes"} }

func isSummedUp(cmd *cobra.Command) bool { return cmd.Annotations[summaryAnnotation] != "" }

// hasJSONFlag is for a command line whose parsing may have failed before it got that far.
func hasJSONFlag(args []string) (isOn bool) {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if value, hasValue := strings.CutPrefix(arg, "--json="); hasValue {
			isOn, _ = strconv.ParseBool(value) // what is no truth value asks for nothing
		} else if arg == "--json" {
			isOn = true
		}
	}
	return isOn
}
