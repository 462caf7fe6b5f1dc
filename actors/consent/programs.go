package consent

import (
	"path"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// This file is what is known of particular programs.

// These run whatever their arguments or their input say. A version may follow an interpreter's name.
var (
	interpreters = strings.Fields(`
		sh bash dash zsh ksh fish csh tcsh pwsh powershell cmd
		python pypy node nodejs deno bun ruby perl php lua tclsh osascript Rscript awk gawk`)
	wrappers = strings.Fields(`
		busybox eval exec command builtin source . ssh npx bunx uvx
		sudo doas su env time timeout nice ionice nohup setsid stdbuf xargs parallel watch flock chroot unshare nsenter strace script`)
)

func isInterpreter(program string) bool {
	return slices.Contains(interpreters, strings.TrimRight(path.Base(program), "0123456789."))
}

func isWrapper(program string) bool { return slices.Contains(wrappers, path.Base(program)) }

func isRunner(program string) bool { return isInterpreter(program) || isWrapper(program) }

// tasks are the beginnings of commands that do one job whatever follows. Only for these is a wildcard proposed.
var tasks = strings.Split(strings.Join([]string{
	"go build,go doc,go fmt,go list,go mod tidy,go test,go vet,gofmt,golangci-lint run",
	"cargo build,cargo check,cargo clippy,cargo doc,cargo fmt,cargo test",
	"npm test,npm run build,npm run lint,npm run test,pnpm test,yarn test,tsc,eslint,prettier,jest,vitest",
	"pytest,mypy,ruff check,ruff format,rspec,rubocop,dotnet build,dotnet test,swift build,swift test",
	"git add,git blame,git commit,git diff,git log,git ls-files,git rev-parse,git show,git status",
	"cat,cut,diff,du,echo,grep,head,ls,mkdir,nl,pwd,sleep,stat,tail,tr,wc,which",
}, ","), ",")

// reader says how a program that only reads could be made to run another.
type reader struct {
	unless []string // the beginnings of the options that would
	// check sees its arguments.
	check func([]string) bool
}

var readers = map[string]reader{
	"basename": {}, "cat": {}, "cmp": {}, "comm": {}, "cut": {}, "diff": {}, "dirname": {}, "du": {}, "echo": {}, "file": {}, "grep": {},
	"head": {}, "jq": {}, "ls": {}, "nl": {}, "pwd": {}, "readlink": {}, "realpath": {}, "stat": {}, "tail": {}, "tr": {}, "tree": {},
	"true": {}, "uniq": {}, "wc": {}, "which": {},
	"find": {unless: []string{"-exec", "-ok", "-delete", "-fprint", "-fls"}},
	"rg":   {unless: []string{"--pre", "--hostname-bin"}},
	"sort": {unless: []string{"--co", "-o", "--o"}},
	"sed":  {check: printsLines},
	"git":  {check: showsHistory, unless: []string{"--ou", "--op", "--ext"}},
}

// OnlyReads reports whether a line's commands are a plain way to look at files. That is no proof: it is for where the kernel forbids writing.
func OnlyReads(commands []provider.ShellCommand) bool {
	doesMore := func(c provider.ShellCommand) bool { return !isReader(c) }
	// These two look at nothing, and are taken only beside one that does.
	looks := func(c provider.ShellCommand) bool { return c.Words[0] != "echo" && c.Words[0] != "true" }
	return slices.ContainsFunc(commands, looks) && !slices.ContainsFunc(commands, doesMore)
}

func isReader(c provider.ShellCommand) bool {
	r, isListed := readers[c.Words[0]]
	args := c.Words[1:]
	if !isListed || c.Known == 0 {
		return false
	}
	if r.unless == nil && r.check == nil {
		return true
	}
	mayRunMore := func(arg string) bool {
		return slices.ContainsFunc(r.unless, func(option string) bool { return strings.HasPrefix(arg, option) })
	}
	// A wildcard could become such an option, unless it begins with a folder's name.
	mayBecomeOption := func(arg string) bool { return isOption(arg) || strings.IndexAny(arg, "*?[{") == 0 }
	return !slices.ContainsFunc(args, mayRunMore) && !slices.ContainsFunc(c.Words[c.Known:], mayBecomeOption) && (r.check == nil || r.check(args))
}

// printsLines accepts sed -n 10,20p, and files.
func printsLines(args []string) bool {
	return len(args) > 1 && args[0] == "-n" && strings.Trim(args[1], "0123456789,;$p") == "" && !slices.ContainsFunc(args[2:], isOption)
}

func showsHistory(args []string) bool {
	if len(args) > 0 && args[0] == "--no-pager" {
		args = args[1:]
	}
	shows := strings.Fields("blame cat-file describe diff grep log ls-files ls-tree merge-base rev-list rev-parse shortlog show status")
	if len(args) == 0 || !slices.Contains(shows, args[0]) {
		return false
	}
	opensPager := func(arg string) bool { return isShortOptions(arg) && strings.Contains(arg, "O") }
	return args[0] != "grep" || !slices.ContainsFunc(args, opensPager)
}
