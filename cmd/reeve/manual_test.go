package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestTheManualHasEveryCommandAndFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "| Command | Flags | Does |\n|---|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	listed := map[string][]string{}
	for row := range strings.Lines(table) {
		cells := strings.Split(strings.ReplaceAll(row, "| |", "|  |"), " | ") // a bar within a cell has no spaces round it
		use := strings.ReplaceAll(strings.Trim(cells[0], "| `"), `\|`, "|")
		listed[use] = slices.Sorted(slices.Values(regexp.MustCompile(`--[a-z-]+`).FindAllString(cells[1], -1)))
	}
	check := func(use string, cmd *cobra.Command) {
		var flags []string
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, "--"+flag.Name) })
		if got, found := listed[use]; !found || !slices.Equal(got, flags) {
			t.Errorf("%s has %v, and the manual lists %v", use, flags, got)
		}
		delete(listed, use)
	}
	for _, cmd := range new(cli).rootCommand().Commands() {
		switch {
		case cmd.GroupID == "":
			delete(listed, cmd.Use)
		case cmd.HasSubCommands():
			for _, below := range cmd.Commands() {
				check(cmd.Use+" "+below.Use, below)
			}
		default:
			check(cmd.Use, cmd)
		}
	}
	if len(listed) > 0 {
		t.Errorf("the manual also lists %v", listed)
	}
}
