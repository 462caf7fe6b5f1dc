package consent

import (
	"errors"
	"fmt"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// commandPattern is a rule's command.
type commandPattern struct {
	words []string
	more  bool // any further arguments may follow
}

func (p commandPattern) program() string { return path.Base(p.words[0]) }

func checkCommand(text string) (string, error) {
	if i := strings.IndexFunc(text, isLookalike); i >= 0 {
		return "", fmt.Errorf("it has %U, which only looks like a plain space, quote or dash: type it again", []rune(text[i:])[0])
	}
	p, err := parseCommandPattern(text)
	return p.String(), err
}

func isLookalike(r rune) bool {
	return r > unicode.MaxASCII && (unicode.IsSpace(r) || unicode.In(r, unicode.Pi, unicode.Pf, unicode.Pd, unicode.Cf))
}

func parseCommandPattern(text string) (p commandPattern, _ error) {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(text), "")
	if err != nil {
		return p, err
	}
	var call *syntax.CallExpr
	if len(file.Stmts) == 1 && isBare(file.Stmts[0]) {
		call, _ = file.Stmts[0].Cmd.(*syntax.CallExpr)
	}
	if call == nil || len(call.Assigns) > 0 {
		return p, errors.New("give the words of one command, with no operator, redirection or variable; each command of a line is judged apart")
	}
	args := call.Args
	p.more = args[len(args)-1].Lit() == "*"
	if p.more {
		args = args[:len(args)-1]
	}
	for _, arg := range args {
		w := readWord(arg)
		if w.kind != literal {
			return p, fmt.Errorf("a shell would expand %s: the only wildcard is a last * after a space", text[arg.Pos().Offset():arg.End().Offset()])
		}
		p.words = append(p.words, w.text)
	}
	if len(p.words) == 0 {
		return p, errors.New("it names no program; a mode decides all commands")
	}
	return p, nil
}

func isBare(s *syntax.Stmt) bool {
	return !s.Negated && !s.Background && len(s.Redirs)+len(s.Comments) == 0
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:@%+,-][\w./:@%+,=-]*$`)

func (p commandPattern) String() string {
	var words []string
	for i, w := range p.words {
		if !needsNoQuotes.MatchString(w) || i == 0 && (strings.Contains(w, "=") || syntax.IsKeyword(w)) {
			w = "'" + strings.ReplaceAll(w, "'", `'\''`) + "'"
		}
		words = append(words, w)
	}
	if p.more {
		words = append(words, "*")
	}
	return strings.Join(words, " ")
}

// covers is for allowing, and so is exact: ./go is not go.
func (p commandPattern) covers(c provider.ShellCommand) bool {
	n := len(p.words)
	return n <= c.Known && slices.Equal(p.words, c.Words[:n]) && (p.more || n == len(c.Words))
}

// mayCover reports whether a command with the same program could turn out to be this one, once its wildcards are expanded.
func (p commandPattern) mayCover(c provider.ShellCommand) bool {
	known := min(c.Known, len(p.words))
	return c.Known < len(c.Words) && known > 0 && slices.Equal(p.words[1:known], c.Words[1:known])
}

// maxLooseWords is how far a command is taken to reach from each of a line's loose words, which keeps the search linear.
const maxLooseWords = 64

// startsOf yields a command's words from each at which a program's name may stand.
func startsOf(c provider.ShellCommand) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		if !c.Loose {
			yield(c.Words)
			return
		}
		for i := range c.Words {
			if !yield(c.Words[i:min(i+maxLooseWords, len(c.Words))]) {
				return
			}
		}
	}
}

// resembles is for denying, and so sees "git push --force *" in "git -C dir push origin --force". The program is known to be the same.
func (p commandPattern) resembles(words []string, mayEndEarly bool) bool {
	args := words[1:]
	for _, wanted := range p.words[1:] {
		if isOption(wanted) {
			if !hasOption(words[1:], wanted) {
				return false
			}
			continue
		}
		i := indexPastOptions(args, wanted)
		if i < 0 {
			return false
		}
		args = args[i+1:]
	}
	return p.more || mayEndEarly || !slices.ContainsFunc(args, func(arg string) bool { return !slices.Contains(p.words, arg) })
}

// hasOption finds an option that has been given a value, and short ones however they are grouped: -rf in "-f -vr".
func hasOption(args []string, wanted string) bool {
	if slices.ContainsFunc(args, func(arg string) bool { return arg == wanted || strings.HasPrefix(arg, wanted+"=") }) {
		return true
	}
	isMissing := func(letter rune) bool {
		return !slices.ContainsFunc(args, func(arg string) bool { return isGroup(arg) && strings.ContainsRune(arg, letter) })
	}
	return isGroup(wanted) && !strings.ContainsFunc(wanted[1:], isMissing)
}

// maxGroup is how many letters after one dash are taken for as many options. More are a word, such as find's -delete.
const maxGroup = 4

func isGroup(word string) bool {
	return isShortOptions(word) && len(word) > 1 && len(word[1:]) <= maxGroup
}

// indexPastOptions finds a word that only options come before, each with at most one value.
func indexPastOptions(args []string, wanted string) int {
	for i, arg := range args {
		if arg == wanted {
			return i
		}
		if !isOption(arg) && (i == 0 || !isOption(args[i-1])) {
			break
		}
	}
	return -1
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

// isShortOptions reports whether a word may be several options in one, as -rf is.
func isShortOptions(word string) bool { return isOption(word) && !strings.HasPrefix(word, "--") }
