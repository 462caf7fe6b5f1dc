package placement

import (
	"path/filepath"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestADirectoryIsMadeAbsoluteOnlyOnThisMachine(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	big, gpu := record.Placement{Worker: "big"}, record.Placement{Labels: []string{"gpu"}}
	for _, c := range []struct {
		create record.CreateThread
		want   string
	}{
		{record.CreateThread{Cwd: "app"}, filepath.Join(here, "app")},
		{record.CreateThread{Cwd: "~/app"}, "~/app"},
		{record.CreateThread{Cwd: "app", Placement: record.Placement{Worker: record.LocalWorker}}, filepath.Join(here, "app")},
		{record.CreateThread{Cwd: "app", Placement: big}, "app"},
		{record.CreateThread{Cwd: "app", Placement: gpu}, "app"},
		{record.CreateThread{Cwd: ".", Placement: big}, here},
		{record.CreateThread{Cwd: "app", Placement: big, Branching: record.Branching{Base: "main"}}, filepath.Join(here, "app")},
	} {
		if got, err := Directory(c.create); got != c.want || err != nil {
			t.Errorf("%q on %+v gives %q, %v, want %q", c.create.Cwd, c.create.Placement, got, err, c.want)
		}
	}
}
