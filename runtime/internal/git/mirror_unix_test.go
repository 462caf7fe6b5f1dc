//go:build unix

package git

import "testing"

func TestAMirrorFollowsABranchThatIsRewrittenButDropsNoAgentsCommit(t *testing.T) {
	w := newWorld(t, `git tag first; for name in one other agents; do git tag $name $(git commit-tree -p main -m $name main^{tree}); done`)
	r := w.open("project")
	follow := func(to, want string) {
		t.Helper()
		if err := r.Follow("copy", r.Resolve(to)); err != nil || r.Resolve("copy") != r.Resolve(want) {
			t.Errorf("after following %s, it is not at %s (%v)", to, want, err)
		}
	}
	follow("one", "one")
	follow("first", "one")
	follow("other", "other")
	w.shell("project", "git branch -f copy agents")
	follow("one", "agents")
}
