// Package option has the kinds of flag that commands share: how each is read, refused and completed.
// It knows no command, and never asks the daemon.
package option

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
}

// Choice defines a flag that takes one of a few words.
func Choice[T ~string](cmd *cobra.Command, value *T, name, usage string, words ...T) {
	flag := choice[T]{value: value}
	for _, word := range words {
		flag.words = append(flag.words, string(word))
	}
	cmd.Flags().Var(flag, name, usage+": "+phrase.OneOf(flag.words))
	Complete(cmd, name, cobra.FixedCompletions(flag.words, cobra.ShellCompDirectiveNoFileComp))
}

func (f choice[T]) String() string { return string(*f.value) }

func (f choice[T]) Type() string { return "string" }

func (f choice[T]) Set(word string) error {
	if !slices.Contains(f.words, word) {
		return exit.Usagef("use %s", phrase.OneOf(f.words))
	}
	*f.value = T(word)
	return nil
}

// Text defines a flag whose text cannot be empty.
func Text(cmd *cobra.Command, value *string, name, shorthand, usage string) {
	cmd.Flags().FuncP(name, shorthand, usage, SetText(value))
	Complete(cmd, name, cobra.NoFileCompletions)
}

// ErrEmpty refuses a flag that has no text.
var ErrEmpty = errors.New("it is empty")

// SetText refuses an empty value, such as an unset variable gives, which would pass for the default.
func SetText(value *string) func(string) error {
	return func(text string) error {
		if strings.TrimSpace(text) == "" {
			return ErrEmpty
		}
		*value = text
		return record.CheckText("value", text)
	}
}

// Limit defines --limit.
func Limit(cmd *cobra.Command, limit *int, byDefault, most int) {
	*limit = byDefault
	cmd.Flags().FuncP("limit", "L", fmt.Sprintf("the `number` to list at most (default %d)", byDefault), func(text string) (err error) {
		*limit, err = strconv.Atoi(text)
		if err != nil || *limit < 1 || *limit > most {
			return fmt.Errorf("give a number from 1 to %d", most)
		}
		return nil
	})
	Complete(cmd, "limit", cobra.NoFileCompletions)
}

// IfGiven returns a flag's value, or nil if the command line does not have that flag.
func IfGiven[T any](cmd *cobra.Command, flag string, value T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}

// Complete says what the shell offers for a flag.
func Complete(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // the flag is not defined
	}
}
