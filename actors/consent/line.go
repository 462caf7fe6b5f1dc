package consent

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/reeve-runtime/reeve/actors/provider"
)

const (
	// maxParsed is the size of the longest line that is parsed, in bytes. The parser's stack grows with a line's nesting.
	maxParsed = 64 << 10
	// maxShells is how many shells may be started one within another.
	maxShells = 4
)

// Line is what a shell would make of a command line.
type Line struct {
	Commands []provider.ShellCommand // all that it might run, at any depth
	Moves    []string                // where each cd in it goes, in order
	// Plain says that the line only runs those commands: it writes no file, sets no variable and computes no word.
	Plain bool
}

// ReadLine never fails. What it does not understand is not plain, and has its words given as loose.
func ReadLine(text string) Line {
	l := Line{Plain: true}
	l.read(text, 0)
	return l
}

func (l *Line) read(text string, shells int) {
	if len(text) > maxParsed || shells > maxShells {
		l.giveUp(text)
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		l.giveUp(text)
		return
	}
	if isAmbiguous(text) {
		l.Plain = false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			l.call(node, shells)
		case *syntax.Stmt:
			l.Plain = l.Plain && isPlainStatement(node)
			l.addInputOfRunner(node)
		case *syntax.Redirect:
			l.Plain = l.Plain && isHarmless(node)
		}
		return true
	})
}

// disputed finds what shells and the parser may read differently: a comment that is continued, or that touches a word.
var disputed = regexp.MustCompile(`#.*\\\n|['"` + "`" + `)]#|\\\n#|\$\\\n|\\\\\n`)

func isAmbiguous(text string) bool {
	return disputed.MatchString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
}

func isPlainStatement(s *syntax.Stmt) bool {
	switch s.Cmd.(type) {
	case *syntax.CallExpr, *syntax.BinaryCmd, *syntax.Subshell:
		return !s.Background
	}
	return false
}

// isHarmless accepts a redirection that only joins the output streams, or is of /dev/null.
func isHarmless(r *syntax.Redirect) bool {
	if r.N != nil && !slices.Contains([]string{"0", "1", "2"}, r.N.Value) {
		return false
	}
	switch target := r.Word.Lit(); r.Op {
	case syntax.DplOut:
		return target == "1" || target == "2"
	case syntax.RdrIn, syntax.RdrOut, syntax.AppOut:
		return target == "/dev/null"
	default:
		return false
	}
}

func (l *Line) call(call *syntax.CallExpr, shells int) {
	l.Plain = l.Plain && len(call.Assigns) == 0
	var c provider.ShellCommand
	for i, arg := range call.Args {
		w := readWord(arg)
		c.Words = append(c.Words, w.text)
		l.Plain = l.Plain && w.kind != computed
		if w.kind == literal && c.Known == i {
			c.Known++
		}
	}
	switch isKnown := c.Known == len(c.Words); {
	case len(c.Words) == 0:
	case isKnown && isShellWithScript(c.Words):
		l.read(c.Words[2], shells+1)
	case c.Words[0] == "cd":
		l.move(c.Words[1:], isKnown)
	default:
		l.Plain = l.Plain && c.Known > 0 && !slices.Contains(shellChangers, c.Words[0])
		l.Commands = append(l.Commands, c)
		if isRunner(c.Words[0]) || slices.Contains(c.Words, "-exec") || slices.Contains(c.Words, "-execdir") {
			l.addLoose(strings.Join(c.Words[1:], " "))
		}
	}
}

// addInputOfRunner takes a here-document for a script, if it is given to what would run it.
func (l *Line) addInputOfRunner(s *syntax.Stmt) {
	call, isCall := s.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 || !isRunner(readWord(call.Args[0]).text) {
		return
	}
	for _, r := range s.Redirs {
		switch {
		case r.Hdoc != nil:
			l.addLoose(readWord(r.Hdoc).text)
		case r.Op == syntax.WordHdoc:
			l.addLoose(readWord(r.Word).text)
		}
	}
}

// shellChangers would change where, or as what, the commands after them run.
var shellChangers = strings.Fields(". alias builtin chdir command enable eval exec hash popd pushd read set shopt source trap unset")

// isShellWithScript knows a shell only in the system's own folders, where no agent has put it.
func isShellWithScript(words []string) bool {
	dir, name := path.Split(words[0])
	return len(words) == 3 && slices.Contains([]string{"-c", "-lc"}, words[1]) && !strings.HasPrefix(words[2], "-") && !strings.HasPrefix(words[2], "+") &&
		slices.Contains([]string{"sh", "bash", "dash", "zsh"}, name) &&
		slices.Contains([]string{"", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/", "/run/current-system/sw/bin/"}, dir)
}

func (l *Line) move(args []string, areKnown bool) {
	if len(args) != 1 || !areKnown || isOption(args[0]) {
		l.Plain = false
		return
	}
	l.Moves = append(l.Moves, args[0])
}

func (l *Line) giveUp(text string) {
	l.Plain = false
	l.addLoose(text)
}

func (l *Line) addLoose(text string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`;&|()<>\\", r) })
	if len(words) > 0 {
		l.Commands = append(l.Commands, provider.ShellCommand{Words: words, Loose: true})
	}
}
