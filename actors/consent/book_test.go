package consent

import (
	"errors"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

func running(text string) Approval {
	line := ReadLine(text)
	return Approval{Kind: record.RequestCommand, Subject: provider.Subject{
		Dir: "/app", Project: "/app", Dirs: []string{"/app"}, Whole: line.Plain, Commands: line.Commands,
	}}
}

func changing(files ...provider.File) Approval {
	return Approval{Kind: record.RequestFileChange, Subject: provider.Subject{Dir: "/app", Project: "/app", Whole: true, Files: files}}
}

func reaching(host string) Approval {
	return Approval{Kind: record.RequestNetwork, Subject: provider.Subject{Dir: "/app", Project: "/app", Whole: true, Host: host}}
}

func calling(tool string) Approval {
	return Approval{Kind: record.RequestTool, Tool: tool, Subject: provider.Subject{Dir: "/app", Project: "/app", Whole: true}}
}

func booksOf(tb testing.TB, rules ...record.Rule) Books {
	for i, rule := range rules {
		checked, err := Check(rule)
		if err != nil {
			tb.Fatal(err)
		}
		rules[i] = checked
	}
	return Books{NewBook(rules)}
}

func (books Books) verdict(a Approval) string {
	switch {
	case books.Denial(a) != nil:
		return "deny"
	case books.Allowance(a) != nil:
		return "allow"
	}
	return "ask"
}

func allow(command string) record.Rule { return record.Rule{Effect: record.Allow, Command: command} }
func deny(command string) record.Rule  { return record.Rule{Effect: record.Deny, Command: command} }

func TestALineIsAllowedOnlyIfAllOfItIs(t *testing.T) {
	books := booksOf(t, allow("go test *"), allow("make"), allow("tail *"), allow("git *"), allow("echo 'a b'"),
		deny("git push --force *"), deny("git clean"), deny("rm -rf *"))
	for want, lines := range map[string][]string{
		"allow": {
			"go test", "go test ./... -run 'A|B'", "go test ./*", `"go" t\est`, "make && go test 2>&1 | tail -5", "(make); make\nmake # done",
			"go test >/dev/null", `/bin/bash -lc 'sh -c "make"'`, "cd sub && make", `echo "a b"`, "go \\\n test",
			"git push", "git stash push --force", "git commit -m push", "git clean -n",
		},
		"ask": {
			"", "# nothing", "go testify", "go", "./go test", "/tmp/go test", "make install", "make *", "echo a b", "g? test", "go t*",
			"go test; ls", "go test $(make)", "go test `make`", "go test $X", `go test "$X"`, "go test <(make)", "go test $((1))", "go test $'a'",
			"go test > notes", "go test >& notes", "go test &> /dev/null", "make < input", "make <<EOF\na\nEOF", "make {fd}>/dev/null", "make &",
			"X=1 make", "X=1; make", "export X=1; make", "make() { ls; }; make", "for PATH in a; do make; done", "go test 'unclosed", "make\r",
			"./bash -c make", "bash -c make ls", "bash -ic make", "sudo make", "cd; make", "cd -; make", "cd ~ && make", "git p* --force",
			"cat <<EOF\nrm -rf a\nEOF", "rm -r a", "rm -r --from a", "make " + strings.Repeat(" ", maxParsed),
		},
		"deny": {
			"rm -rf /", "/bin/rm a -rf", "make; rm -rf a", "echo $(rm -rf a)", "X=1 rm -rf a > log", "if true; then rm -rf a; fi",
			"sudo -u root rm -rf a", "env X=1 timeout 5 rm -rf a", `sudo sh -c "rm -rf $A"`, `find . -exec rm -rf {} \;`, "eval 'rm -rf a'",
			"bash <<'EOF'\nrm -rf a\nEOF", "sh <<< 'rm -rf a'", `find . -execdir rm -rf {} +`,
			"rm -fr a", "rm -r -f a", "rm -rfv a", "git push --force=true",
			"ls | xargs rm -rf", "rm -rf 'unclosed", `git -C "$D" push origin --force`, "git clean", "sh -c 'git clean'",
			"cat <<EOF\n" + strings.Repeat("long\n", maxParsed) + "EOF\nrm -rf a",
		},
	} {
		for _, line := range lines {
			if got := books.verdict(running(line)); got != want {
				t.Errorf("%.100q: got %s, want %s", line, got, want)
			}
		}
	}
}

func TestRulesForFilesToolsAndHosts(t *testing.T) {
	books := booksOf(t,
		record.Rule{Effect: record.Allow, Path: "/notes/"}, record.Rule{Effect: record.Allow, Path: "docs/**"},
		record.Rule{Effect: record.Allow, Path: "/app/[id].js"}, record.Rule{Effect: record.Deny, Path: "**/*.pem"},
		record.Rule{Effect: record.Deny, Path: "app"},
		record.Rule{Effect: record.Allow, Tool: "tracker.*"}, record.Rule{Effect: record.Deny, Tool: "tracker.delete"},
		record.Rule{Effect: record.Allow, Host: "*.Example.com."}, record.Rule{Effect: record.Allow, Host: "localhost:4873"},
		record.Rule{Effect: record.Deny, Host: "paste.example.com"})
	inside := func(path string) provider.File { return provider.File{Path: path, Inside: true} }
	reading := calling("Read")
	reading.Files = []provider.File{{Path: "/etc/key.pem"}}
	fetching := calling("WebFetch")
	fetching.Host = "a.example.com:443"
	partial := changing(inside("/app/docs/a"))
	partial.Whole = false
	for want, approvals := range map[string][]Approval{
		"allow": {
			changing(provider.File{Path: "/notes/a/b"}, inside("/app/sub/docs/c")), changing(inside("/app/[id].js")),
			calling("tracker.read"), fetching, reaching("a.b.example.com:22"), reaching("127.0.0.1:4873"),
		},
		"ask": {
			changing(), partial, changing(provider.File{Path: "/notes2"}), changing(provider.File{Path: "/other/docs/a"}),
			changing(inside("/app/docs/a"), inside("/app/b")), changing(provider.File{Path: "/notes/.git/config", Protected: true}),
			calling("trackers.read"), calling(""), reaching("example.com:443"), reaching("badexample.com:443"), reaching("127.0.0.1:7373"),
		},
		"deny": {changing(inside("/app/docs/a.pem")), changing(inside("/app/app/a")), reading, calling("tracker.delete"), reaching("paste.example.com:443")},
	} {
		for _, a := range approvals {
			if got := books.verdict(a); got != want {
				t.Errorf("%+v: got %s, want %s", a, got, want)
			}
		}
	}
}

func TestARuleWithADirectoryAllowsOnlyThereAndDeniesWhateverReachesIt(t *testing.T) {
	books := booksOf(t, record.Rule{Effect: record.Allow, Command: "make", Cwd: "/app"}, record.Rule{Effect: record.Deny, Command: "rm *", Cwd: "/app"})
	for _, c := range []struct{ line, thread, runsIn, want string }{
		{"make", "/app/sub", "/app", "allow"}, {"make", "/app", "/apple", "ask"}, {"make", "/other", "/app", "ask"},
		{"rm a", "/app", "/other", "deny"}, {"rm a", "/other", "/app/sub", "deny"}, {"rm a", "/other", "/other", "ask"},
	} {
		a := running(c.line)
		a.Dir = c.thread
		a.Dirs = []string{c.runsIn}
		if got := books.verdict(a); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestARemovedRuleDecidesNothing(t *testing.T) {
	book := NewBook([]record.Rule{{ID: "a", Effect: record.Allow, Command: "make"}, {ID: "b", Effect: record.Deny, Host: "a.example"}})
	if book.Same(allow("make")) != "a" || !book.Remove("a") || !book.Remove("b") || book.Remove("a") || book.Same(allow("make")) != "" {
		t.Error("it is not found, or is found twice")
	}
	if books := (Books{book}); books.verdict(running("make")) != "ask" || books.verdict(reaching("a.example:80")) != "ask" {
		t.Error("it still decides")
	}
}

func TestWhatIsProposed(t *testing.T) {
	books := booksOf(t, allow("ls *"))
	for line, want := range map[string]string{
		"go test ./a -run B": "go test *", "ls && make build | tail -3": "make build,tail *", "git push origin 'a b'": "git push origin 'a b'",
		"python3 build.py --all": "python3 build.py --all", "python3.12 -m pytest": "python3.12 -m pytest", "bash -lc 'cargo test a'": "cargo test *",
		"go run .": "go run .", "npm exec a": "npm exec a", "find . -name a": "find . -name a", "sed -i s/a/b/ c": "sed -i s/a/b/ c",

		"cat a | sh": "", "cat a | python3 -": "", "cat a | node /dev/stdin": "", "ls | xargs ./a.sh": "", "sudo make": "", "node -e 1": "",
		"sudo ./install.sh": "", "cat a | timeout 1.5 sh": "", "cat a | env A=b.c sh": "", "cat a | sudo -m sh": "", "ssh a.example": "",
		"rm *.o": "", "make > log": "", "make $X": "", "a;b;c;d;e;f;g;h;i": "", "make " + strings.Repeat("a", maxPattern): "",
	} {
		var got []string
		for _, rule := range books.Propose(running(line), false) {
			got = append(got, rule.Command)
			if rule.Cwd != "/app" || rule.Effect != record.Allow {
				t.Errorf("%q: %v is not for its project", line, rule)
			}
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%.100q: got %q, want %q", line, got, want)
		}
	}
	for _, c := range []struct {
		Approval
		namesTool bool
		want      string
	}{
		{reaching("example.com:443"), false, "example.com"}, {reaching("localhost:80"), false, "localhost:80"},
		{reaching("10.0.0.1:443"), false, "10.0.0.1:443"}, {calling("a.b"), true, "a.b"}, {calling("other"), false, ""}, {calling("*"), true, ""},
		{changing(provider.File{Path: "/a"}), false, "/a"}, {changing(provider.File{Path: "/*"}), false, ""},
		{changing(provider.File{Path: "/app/.git/config", Protected: true}), false, ""},
	} {
		got := ""
		for _, rule := range books.Propose(c.Approval, c.namesTool) {
			_, got = rule.Pattern()
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestARuleThatWouldMisleadIsRefused(t *testing.T) {
	for rule, want := range map[record.Rule]string{
		{Command: "ls"}: "effect", allow(" "): "exactly one", {Effect: record.Deny, Command: "a", Host: "b"}: "exactly one",
		allow("*"): "names no program", allow("go test*"): "test*", allow("go * -v"): "last *", allow("echo $HOME"): "$HOME",
		allow("a && b"): "one command", allow("a > b"): "one command", allow("X=1 a"): "one command", allow("a # b"): "one command",
		allow("a 'b"): "quote", allow("go\u00a0test"): "U+00A0", deny("git push \u2013force"): "U+2013", allow("a\x00"): "NUL",
		{Effect: record.Deny, Host: "https://a.example"}: "no scheme", {Effect: record.Deny, Host: "a:0"}: "port", {Effect: record.Deny, Host: "*"}: "like",
		{Effect: record.Deny, Path: "../a"}: "absolute", {Effect: record.Deny, Path: "a/**/b"}: "**", {Effect: record.Deny, Path: "["}: "syntax",
		{Effect: record.Deny, Tool: "*.delete"}: "last *",
	} {
		if _, err := Check(rule); !errors.Is(err, record.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", rule, err, want)
		}
	}
	for given, want := range map[string]string{" go  \"test\"\t* \r\n": "go test *", `echo '*'`: `echo '*'`, `echo it\'s`: `echo 'it'\''s'`} {
		if got, err := Check(allow(given)); err != nil || got.Command != want {
			t.Errorf("%q gave %q, %v", given, got.Command, err)
		}
	}
}

func TestWhatOnlyReads(t *testing.T) {
	if OnlyReads(ReadLine("echo a; true").Commands) || !OnlyReads(ReadLine("cat a; echo; cat b || true").Commands) {
		t.Error("echo and true are to count only beside a command that reads")
	}
	for want, lines := range map[bool][]string{
		true: {"cat a *.go", "rg -n 'a|b' src/*.go", "sed -n '1,20p' a", "find . -name '*.go'", "git --no-pager log -p", "ls ~", "git log -SOne"},
		false: {
			"./cat a", "go test", "curl a", "find . -execdir a ;", "find *", "rg --pre=a b", "sed -n '1e a' b", "sed -n 1p -f a", "sed a",
			"git -c core.pager=a log", "git push", "git grep -Oa b", "git grep -iOa b", "sort --compress-program=a", "c?t a",
		},
	} {
		for _, line := range lines {
			if got := OnlyReads(ReadLine(line).Commands); got != want {
				t.Errorf("%q: got %t", line, got)
			}
		}
	}
}

func FuzzLine(f *testing.F) {
	for _, line := range []string{"go test ./... | tail", `bash -lc 'a "b c" \d'`, "cd a && sudo b $(c) > d", "if a; then b; fi", "'if' a=b"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a := running(text)
		for _, c := range a.Commands {
			if len(c.Words) == 0 || c.Known > len(c.Words) || c.Loose && c.Known > 0 {
				t.Fatalf("it has %+v", c)
			}
			isReader(c)
		}
		if rule, err := Check(allow(text)); err == nil {
			if again, err := Check(rule); err != nil || again != rule {
				t.Errorf("%q became %q, %v", rule.Command, again.Command, err)
			}
		}
		proposed := Books{}.Propose(a, false)
		for _, rule := range proposed {
			if p, err := parseCommandPattern(rule.Command); err != nil || p.more && isRunner(p.words[0]) {
				t.Errorf("it proposes %q, %v", rule.Command, err)
			}
			rule.Effect = record.Deny
			if got := booksOf(t, append([]record.Rule{rule}, proposed...)...).verdict(a); got != "deny" {
				t.Errorf("beside a denial of %q, it gets %s", rule.Command, got)
			}
		}
	})
}
