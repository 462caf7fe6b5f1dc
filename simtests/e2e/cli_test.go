package e2e

import (
	"encoding/json"
	"errors"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const newRepository = `git init --quiet --initial-branch main
git config user.name test
git config user.email test@localhost
git add .
git commit --quiet --message first`

// TestCommandLine runs the scripts in testdata, which have commands of their own:
//
//	serve              start the daemon
//	exits N reeve …    run reeve, which must exit with this status
//	keep NAME          set a variable to the last command's stdout
//	keepid NAME [RE]   set it to the group that RE matches there; by default, the first word
//	repository         make the directory a git repository on main, and commit its files
//	asked [N]          wait for a pending request, or N, and set $REQUEST to the first
//	unread N           wait until N threads are unread
//	summary CODE [RE]  check that stdout is one summary, with this problem, and a record whose status RE matches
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
			"asked": func(ts *testscript.TestScript, _ bool, args []string) {
				count := rig.Must(strconv.Atoi(append(args, "1")[0]))
				ts.Setenv("REQUEST", daemon(ts).Pending("", count)[0].ID)
			},
			"unread": func(ts *testscript.TestScript, _ bool, args []string) {
				d := daemon(ts)
				d.Await("threads to be unread", func() bool {
					return strconv.Itoa(len(rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{Unread: true}))))) == args[0]
				})
			},
			"summary": checkSummary,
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

func checkSummary(ts *testscript.TestScript, _ bool, args []string) {
	var summary struct {
		Thread, Status string
		ExitStatus     *int `json:"exit_status"`
		Problem        struct{ Code string }
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &summary))
	code, status := args[0], append(args, "")[1]
	switch {
	case summary.Problem.Code != code || summary.ExitStatus == nil || (*summary.ExitStatus == 0) != (code == ""):
		ts.Fatalf("the problem or the exit status is wrong")
	case !regexp.MustCompile("^" + status + "$").MatchString(summary.Status):
		ts.Fatalf("the status is %q", summary.Status)
	case status != "" && !strings.HasPrefix(summary.Thread, "thr_"):
		ts.Fatalf("it names no thread")
	}
}
