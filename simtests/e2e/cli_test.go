package e2e

import (
	"errors"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const newRepository = `git init --quiet --initial-branch main
git config user.name test
git config user.email test@localhost
git add .
git commit --quiet --message first`

// TestCommandLine runs the scripts in testdata, which have six commands of their own:
//
//	serve              start the daemon
//	exits N reeve …    run reeve, which must exit with this status
//	keep NAME          set a variable to the last command's stdout
//	keepid NAME [RE]   set it to the group that RE matches there; by default, the first word
//	repository         make the directory a git repository on main, and commit its files
//	asked              wait for a pending request, and set $REQUEST
func TestCommandLine(t *testing.T) {
	t.Parallel()
	type key struct{}
	daemon := func(ts *testscript.TestScript) *rig.Daemon { return ts.Value(key{}).(*rig.Daemon) }
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			d := rig.New(env.T().(testing.TB), rig.StubAs("opencode"))
			env.Values[key{}] = d
			env.Vars = append(env.Vars, d.Env...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": func(ts *testscript.TestScript, _ bool, _ []string) { daemon(ts).Serve() },
			"asked": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Setenv("REQUEST", daemon(ts).Asked("").ID) },
			"repository": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(ts.Exec("sh", "-ec", newRepository))
			},
			"keep": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
			},
			"keepid": func(ts *testscript.TestScript, _ bool, args []string) {
				pattern := append(args, `(\S+)`)[1]
				match := regexp.MustCompile(pattern).FindStringSubmatch(ts.ReadFile("stdout"))
				if match == nil {
					ts.Fatalf("nothing matches %s", pattern)
				}
				ts.Setenv(args[0], match[1])
			},
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				exit, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
				if !failed || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("it ended with %v", exit)
				}
			},
		},
	})
}
