package process

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"
)

// trackVariable makes a shim work as on macOS: it is no subreaper, and tracks its descendants.
const trackVariable = "TRACK_DESCENDANTS"

// constantForks stands in for a kqueue, by always announcing a fork.
type constantForks struct{}

func (constantForks) watch(int)           {}
func (constantForks) await(time.Duration) {}

func trackedSpec(t *testing.T, script string) Spec {
	s := spec(t, script)
	s.Env = append(s.Env, trackVariable+"=1")
	return s
}

func TestATrackingShimEndsOrphansThatHaveNoMarkBeforeItUnlocks(t *testing.T) {
	// Each script's orphan is init's by the time the provider prints its pid.
	const orphan = `env -i sh -c 'trap "" TERM; echo $$ >pid; exec sleep 600'`
	for name, script := range map[string]string{
		"in the shim's process session":            `(` + orphan + ` &)`,
		"in the session of a leader with the mark": `(setsid sh -c '(eval "$0" &); exec sleep 600' "$ORPHAN" &)`,
	} {
		t.Run(name, func(t *testing.T) {
			first := trackedSpec(t, script+`; until [ -s pid ]; do sleep 0.01; done; cat pid; exec sleep 600`)
			first.Env = append(first.Env, "ORPHAN="+orphan)
			w := startApart(t, first)
			pid := w.nextPID()
			_ = w.input.Close()
			second := first
			second.Mark = first.Mark + "2"
			second.Command = []string{"echo", "locked"}
			startApart(t, second)
			if alive(pid) {
				t.Errorf("process %d is alive", pid)
			}
		})
	}
}

// watchList records which processes are watched for forks.
type watchList struct {
	constantForks
	pids []int
}

func (w *watchList) watch(pid int) { w.pids = append(w.pids, pid) }

func TestTheTrackerTellsDescendantsFromStrangers(t *testing.T) {
	const shim, hasMark, hidesMarkOnce = 10, 70, 71
	row := func(pid, parent, leader int) entry { return entry{identity{pid, 1}, parent, leader, false} }
	reused := func(pid, parent, leader int) entry { return entry{identity{pid, 2}, parent, leader, false} }
	for name, c := range map[string]struct {
		looks [][]entry
		pause time.Duration
		want  []int
	}{
		"children at any depth, in any order": {looks: [][]entry{{row(12, 30, 12), row(30, shim, 30), row(40, 1, 40)}}, want: []int{12, 30}},
		"an orphan that was seen before":      {looks: [][]entry{{row(20, shim, 20)}, {row(20, 1, 20)}}, pause: time.Hour, want: []int{20}},
		"not a stranger with its number":      {looks: [][]entry{{row(20, shim, 20)}, {reused(20, 1, 20), row(21, 20, 20)}}},
		"an orphan in the shim's session":     {looks: [][]entry{{row(20, 1, shim)}}, pause: time.Hour, want: []int{20}},
		"a double fork after setsid":          {looks: [][]entry{{row(20, shim, shim)}, {row(21, 1, 20)}, {row(22, 1, 20)}}, want: []int{22}},
		"not a session that was once empty":   {looks: [][]entry{{row(20, shim, 20)}, {}, {row(21, 1, 20)}}},
		"not a session after a long pause":    {looks: [][]entry{{row(20, shim, 20)}, {row(21, 1, 20)}}, pause: time.Hour},
		"a mark, but not a stranger's session": {
			looks: [][]entry{{row(hasMark, 1, 1), row(40, 1, 1)}, {row(hasMark, 1, 1), row(40, 1, 1), row(41, hasMark, 1)}}, want: []int{41, hasMark},
		},
		"a mark that an exec hid":     {looks: [][]entry{{row(hidesMarkOnce, 1, 5)}, {row(hidesMarkOnce, 1, 5)}}, pause: time.Hour, want: []int{hidesMarkOnce}},
		"not a zombie, but its child": {looks: [][]entry{{{identity{20, 1}, shim, 20, true}, row(21, 1, 20)}}, want: []int{21}},
	} {
		t.Run(name, func(t *testing.T) {
			var rows, living []entry
			asked, forks, now := map[int]int{}, &watchList{}, time.Now()
			tracker := &tracker{self: identity{shim, 1}, mark: "MARK=1", forks: forks, table: func() []entry { return rows }}
			tracker.environment = func(pid int) []string {
				asked[pid]++
				switch {
				case pid == hidesMarkOnce && asked[pid] == 1:
					return nil
				case pid == hasMark, pid == hidesMarkOnce:
					return []string{"MARK=1"}
				}
				return []string{"MARK=11"}
			}
			for _, look := range c.looks {
				rows = slices.Concat(look, []entry{row(1, 0, 1), row(shim, 1, shim)})
				now = now.Add(max(c.pause, time.Millisecond))
				living, _ = tracker.look(now)
			}
			var got []int
			for _, e := range living {
				got = append(got, e.pid)
				if !slices.Contains(forks.pids, e.pid) {
					t.Errorf("%d is not watched for forks", e.pid)
				}
			}
			slices.Sort(got)
			if !slices.Equal(got, c.want) || asked[1] != 1 {
				t.Errorf("found %v, want %v; init's environment was read %d times", got, c.want, asked[1])
			}
		})
	}
}

func TestOnlyTheEnvironmentIsTakenFromProcargs(t *testing.T) {
	whole := append(binary.NativeEndian.AppendUint32(nil, 3), "/usr/bin/grep\x00\x00\x00grep\x00\x00MARK=1\x00A=1\x00B=2\x00\x00"...)
	if got := environmentIn(whole); !slices.Equal(got, []string{"A=1", "B=2"}) {
		t.Errorf("got %q", got)
	}
	for size := range whole {
		if got := environmentIn(whole[:size]); slices.Contains(got, "MARK=1") {
			t.Errorf("cut to %d bytes, it gave %q", size, got)
		}
	}
}
