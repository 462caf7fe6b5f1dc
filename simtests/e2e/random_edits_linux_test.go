package e2e

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

var (
	editSteps = flag.Int("edits", 24, "how many steps TestRandomEdits takes in each kind of checkout")
	editSeed  = flag.Uint64("edit-seed", 1, "its seed")
)

// Each of the agents' lines begins with "agent", and they remove no other. So all the rest is the person's, and must never change but by them.
func TestRandomEditsLoseNoByteOfThePersons(t *testing.T) {
	t.Parallel()
	const clone = `git commit -q --allow-empty -m second; cd ..; mv project origin; git clone -q "file://$HOME/origin" project `
	for i, kind := range []struct{ name, script, within string }{
		{name: "plain"},
		{name: "subdirectory", within: "src"},
		{name: "detached", script: "git checkout -q --detach"},
		{name: "rebase", script: "git branch other; GIT_SEQUENCE_EDITOR='echo break >' git rebase -q -i HEAD"},
		{name: "shallow", script: clone + "--depth 1"},
		{name: "sparse", script: clone + "--sparse --filter=blob:none 2>&1; git -C project sparse-checkout set src"},
	} {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(rig.Start(t), "git config uploadpack.allowFilter true; mkdir src far; echo '*.log' > .gitignore; for f in a b src/a src/b far/a; do seq 40 > $f; done")
			p.in(p.dir, kind.script)
			w := &editing{
				project: p, cwd: filepath.Join(p.dir, kind.within), Rand: rand.New(rand.NewPCG(*editSeed, uint64(i))), //nolint:gosec // it must replay
				lines: map[string]string{}, outcomes: map[string]int{}, took: map[string]time.Duration{},
			}
			w.beside = rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: w.cwd})).ID
			w.prove(kind.name == "rebase")
			for range *editSteps {
				[]func(){w.personEdits, w.personEdits, w.agentEdits, w.undo, w.merge}[w.IntN(5)]()
			}
			p.in(p.dir, "git fsck --no-dangling")
			t.Log(w.outcomes)
		})
	}
}

type editing struct {
	project
	*rand.Rand
	cwd, beside string
	count       int
	runs        []string
	lines       map[string]string // by run, the line that it has added
	outcomes    map[string]int
	took        map[string]time.Duration // by the latest undo and merge, within which a kill is to fall
}

// prove shows that each works at all here, since a refusal would lose nothing either.
func (w *editing) prove(isRebasing bool) {
	run := w.edit(w.beside, "echo agent >> a").ID
	began := time.Now()
	rig.Must(w.Undo(w.Context(), run))
	w.took["undo"] = time.Since(began)
	thread, merge := w.worktree(), record.Merge{}
	w.edit(thread, "echo agent > merged")
	if isRebasing {
		if _, err := w.Merge(w.Context(), thread, merge); !errors.Is(err, record.Conflict) {
			w.T.Errorf("a merge into the rebase got %v", err)
		}
		merge.Into = "other"
	}
	began = time.Now()
	merged := rig.Must(w.Merge(w.Context(), thread, merge))
	w.took["merge"] = time.Since(began)
	w.expect(w.cwd, "git show "+merged.Into+":./merged; git status -s; git ls-tree --full-tree --name-only "+merged.Into+" far/", "agent\nfar/a")
}

func (w *editing) worktree() string {
	return rig.Must(w.CreateThread(w.Context(), record.CreateThread{Cwd: w.cwd, Isolation: record.IsolationWorktree})).ID
}

// insertion returns a script that adds a new line to a file, which may be new too.
func (w *editing) insertion(who string) (script, line string) {
	w.count++
	line = fmt.Sprintf("%s-%d.", who, w.count)
	file := []string{"a", "a", "b", "b", "new1", "new2", "new3"}[w.IntN(7)]
	return fmt.Sprintf(`touch %[1]s && (head -n %[2]d %[1]s && echo %[3]s && tail -n +%[4]d %[1]s) > ~/edited && cat ~/edited > %[1]s`, file, w.count*7%40, line, w.count*7%40+1), line
}

func (w *editing) personEdits() {
	script, line := w.insertion("person")
	w.in(w.cwd, script+"; "+[]string{":", ":", "git add .", "git add .; git commit -qm mine", "git add .; git commit -qm mine", "echo " + line + " >> a.log"}[w.IntN(6)])
}

func (w *editing) agentEdits() {
	script, line := w.insertion("agent")
	if w.IntN(4) == 0 {
		script = "(grep -qv ^agent new1 || rm -f new1) && " + script
	}
	state, run := w.gitState(), w.Prompt(w.beside, "sh "+script)
	if w.IntN(4) == 0 {
		w.Signal(os.Kill)
		w.Serve()
	}
	if done := rig.Must(w.Wait(w.Context(), run)).(record.Run); done.Changes.Files == 0 || w.gitState() != state {
		w.T.Fatalf("the run is %+v, and git has %s", done, w.gitState())
	}
	w.runs = append(w.runs, run)
	w.lines[run] = line
}

func (w *editing) undo() {
	if len(w.runs) == 0 {
		w.agentEdits()
	}
	run, state := w.runs[max(0, len(w.runs)-1-w.IntN(3))], w.gitState()
	newest := func() string {
		for r, err := range w.Runs(w.Context(), w.beside, client.NewestFirst) {
			w.Check(err)
			return r.ID
		}
		return ""
	}
	last := newest()
	isDone := w.attempt("undo", func() bool { return newest() != last }, func(c *client.Client) error {
		_, err := c.Undo(w.Context(), run)
		return err
	})
	if w.gitState() != state {
		w.T.Fatalf("an undo has changed git's state to %s", w.gitState())
	}
	if isDone {
		w.runs = append(w.runs, newest())
		if line := w.lines[run]; line != "" && strings.Contains(fmt.Sprint(w.files()), line) {
			w.T.Fatalf("%s is still there", line)
		}
	}
}

func (w *editing) merge() {
	thread := w.worktree()
	script, line := w.insertion("agent")
	w.edit(thread, script+[]string{"", " && git add . && git commit -qm agent"}[w.IntN(2)])
	if w.IntN(2) == 0 {
		w.personEdits()
	}
	head, merge := w.in(w.dir, "git rev-parse HEAD"), record.Merge{Squash: w.IntN(2) == 0}
	isDone := w.attempt("merge", func() bool { return rig.Must(w.Get(w.Context(), thread)).(record.Thread).Worktree.Merged != "" }, func(c *client.Client) error {
		_, err := c.Merge(w.Context(), thread, merge)
		return err
	})
	found := map[bool]string{true: "1\n1\n1", false: "0\n0\n0"}[isDone]
	w.expect(w.cwd, fmt.Sprintf("git grep -F %[1]s HEAD | wc -l; git grep --cached -F %[1]s | wc -l; git grep -F %[1]s | wc -l", line), found)
	w.expect(rig.Must(w.Get(w.Context(), thread)).(record.Thread).Cwd, "grep -rF "+line+" . | wc -l", "1")
	w.in(w.dir, "git merge-base --is-ancestor "+strings.TrimSpace(head)+" HEAD")
}

// attempt sometimes kills the daemon in the middle. Either way, the work must be whole and recorded, or have changed nothing.
func (w *editing) attempt(what string, isRecorded func() bool, do func(*client.Client) error) (isDone bool) {
	const staged = "git grep --cached -v ^agent || :"
	before, index, result := w.files(), w.in(w.dir, staged), make(chan error, 1)
	began := time.Now()
	go func(c *client.Client) { result <- do(c) }(w.Client)
	delay, isKilled := math.Sqrt(w.Float64()), w.IntN(2) == 0 // most often late, when files are being changed
	if isKilled {
		time.Sleep(time.Duration(delay * float64(w.took[what])))
		w.Signal(os.Kill)
	}
	err := <-result
	if isKilled {
		w.Serve()
		w.awaitNoChores()
	} else if err == nil {
		w.took[what] = time.Since(began)
	}
	isDone = isRecorded()
	after := w.files()
	w.outcomes[fmt.Sprintf("%s done=%v killed=%v", what, isDone, isKilled)]++
	switch {
	case err == nil && !isDone, !isKilled && err != nil && (isDone || !errors.Is(err, record.Conflict) && !errors.Is(err, record.Invalid)):
		w.T.Fatalf("the %s got %v, and is recorded: %v", what, err, isDone)
	case isDone == maps.Equal(before, after):
		w.T.Fatalf("the %s is recorded: %v, and the files went from %q to %q", what, isDone, before, after)
	case !maps.Equal(personsIn(before), personsIn(after)) || w.in(w.dir, staged) != index:
		w.T.Fatalf("the %s took the person's files from %q to %q, or changed what they had staged", what, before, after)
	}
	return isDone
}

func (w *editing) files() map[string]string {
	all := map[string]string{}
	w.Check(filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git":
			return fs.SkipDir
		case !entry.IsDir():
			all[path[len(w.dir):]] = string(rig.Must(os.ReadFile(path))) //nolint:gosec // the test's own folder
		}
		return nil
	}))
	return all
}

func personsIn(files map[string]string) map[string]string {
	persons := map[string]string{}
	for path, text := range files {
		lines := slices.DeleteFunc(strings.SplitAfter(text, "\n"), func(line string) bool { return strings.HasPrefix(line, "agent") })
		if text := strings.Join(lines, ""); text != "" {
			persons[path] = text
		}
	}
	return persons
}
