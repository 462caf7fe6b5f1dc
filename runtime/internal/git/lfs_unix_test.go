//go:build unix

package git

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const (
	// large commits a file through LFS, and leaves none of the hooks that git-lfs installs.
	large = `git lfs track big; echo content > big; git add .; git commit -q -m big; rm -r .git/hooks
		git config --global lfs.transfer.maxretries 1; git config --global lfs.transfer.maxretrydelay 0`
	// absent makes git-lfs download the file.
	absent = `rm -r .git/lfs/objects; `
	// fakeSSH runs on this machine what ssh would run on the host.
	fakeSSH = `printf '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n' > ~/bin/ssh; chmod +x ~/bin/ssh; `
	// lfsConfig commits settings to the file that git-lfs reads from the tree. Committing can store the large file again.
	lfsConfig = `lfsconfig() { git config -f .lfsconfig "$@"; git add .lfsconfig; git commit -q -m config; rm -rf .git/lfs/objects; }`
)

// needLFS starts a server, at $SERVER. Under /locked it wants a password, and under /custom it chooses the transfer agent x.
func needLFS(t *testing.T) {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("CI must have git-lfs on its PATH")
		}
		t.Skip("git-lfs is not on the PATH")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/locked") {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(w, "content\n")
			return
		}
		var request struct{ Objects []map[string]any }
		_ = json.NewDecoder(r.Body).Decode(&request)
		for _, object := range request.Objects {
			object["actions"] = map[string]any{"download": map[string]string{"href": "http://" + r.Host + "/object"}}
		}
		reply := map[string]any{"objects": request.Objects}
		if strings.HasPrefix(r.URL.Path, "/custom") {
			reply["transfer"] = "x"
		}
		w.Header().Set("Content-Type", "application/vnd.git-lfs+json")
		_ = json.NewEncoder(w).Encode(reply)
	}))
	t.Cleanup(server.Close)
	t.Setenv("SERVER", server.URL)
}

func TestLFSWorks(t *testing.T) {
	needLFS(t)
	for name, test := range map[string]struct{ install, script string }{
		"installed globally":  {},
		"installed locally":   {install: "--local"},
		"from the remote":     {script: absent + `git remote add origin $SERVER/a%20b.git`},
		"from .lfsconfig":     {script: absent + `lfsconfig lfs.url $SERVER`},
		"from another folder": {script: `git clone -q --bare . ../origin; mv .git/lfs ../origin; git remote add origin file://$HOME/origin`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "git lfs install "+test.install, large, lfsConfig, test.script, `rm -rf .git/hooks`)
			if err := w.run(addWorktree); err != nil {
				t.Fatal(err)
			}
			w.shell("new", `test "$(cat big)" = content; echo more > big`)
			if _, err := w.open("new").Run("commit", "-am", "more"); err != nil {
				t.Fatal(err)
			}
			w.shell("new", `rm -r ../scratch; test ! -e ../project/.git/hooks; test -z "$(git status --porcelain)"
				git show HEAD:big | grep -q sha256; test "$(git show HEAD:big | git lfs smudge)" = more`)
		})
	}
}

func TestLFSRunsNoProgramOfTheRepository(t *testing.T) {
	needLFS(t)
	const failed = "smudge filter lfs failed"
	for name, test := range map[string]trap{
		"an override": {`git config filter.lfs.process mark`, addWorktree, `the filter "lfs"`},
		"an extension": {
			`git config lfs.extension.x.clean mark; git config lfs.extension.x.priority 0; echo more > big`, "add -A", `the filter "lfs"`,
		},
		"a transfer agent": {
			absent + `git config lfs.url $SERVER; git config lfs.standalonetransferagent x; git config lfs.customtransfer.x.path mark`, addWorktree, "",
		},
		"a transfer agent in a value": {
			absent + `git config lfs.url $SERVER/custom; git config user.name "$(printf 'A\nlfs.customtransfer.x.path=mark')"`, addWorktree, "",
		},
		"a transfer agent in a name": {
			absent + `git config lfs.url $SERVER/custom; git config lfs.customtransfer.x.path.access mark`, addWorktree, "",
		},
		"a transfer agent in .lfsconfig": {
			absent + `lfsconfig lfs.url $SERVER/custom; lfsconfig lfs.customtransfer.x.path.access mark`, addWorktree, "",
		},
		"a credential helper": {absent + `git config lfs.url $SERVER/locked; git config credential.helper '!mark'`, addWorktree, failed},
		"askpass":             {absent + `git config lfs.url $SERVER/locked; git config core.askPass mark`, addWorktree, failed},
		"an ssh command":      {absent + fakeSSH + `git config lfs.url ssh://127.0.0.1/x; git config core.sshCommand mark`, addWorktree, failed},
		"a command in a URL":  {absent + fakeSSH + `git config lfs.url 'ssh://127.0.0.1/x;mark'`, addWorktree, failed},
		"a command in a URL in .lfsconfig": {
			absent + fakeSSH + `lfsconfig lfs.url 'ssh://127.0.0.1/x;mark'`, addWorktree, failed,
		},
	} {
		t.Run(name, func(t *testing.T) { test.check(t, "git lfs install", large, lfsConfig) })
	}
}
