package e2e

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestTextThatWouldBeAlteredIsRefused(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	for text, cause := range map[string]string{`a\u0000b`: "NUL", "a\xffb": "UTF-8", `a\ud83db`: "half of a character", `a\ude00`: "half of a character"} {
		for route, field := range map[string]string{"runs": "prompt", "tasks": "task"} {
			got := call(d, d.Token, "POST /v1/threads/"+thread+"/"+route, `{"`+field+`":"`+text+`"}`)
			if got.status != http.StatusUnprocessableEntity || !strings.Contains(got.body, cause) {
				t.Errorf("the %s %q gave %+v", field, text, got)
			}
		}
	}
	if _, err := d.Send(d.Context(), thread, record.Send{Prompt: "caf\xe9"}); !errors.Is(err, record.Invalid) {
		t.Errorf("the Go client gave %v", err)
	}
	if _, err := d.Answer(d.Context(), "req_1", record.Verdict{Answers: map[string][]string{"answer": {"caf\xe9"}}}); !errors.Is(err, record.Invalid) {
		t.Errorf("an answer gave %v", err)
	}
	for input, cause := range map[string]string{"\xff\xfes\x00a\x00y\x00": "UTF-16", "say caf\xe9": "UTF-8"} {
		run := d.Command("run", "-")
		run.Stdin = strings.NewReader(input)
		if output, err := run.CombinedOutput(); err == nil || !strings.Contains(string(output), cause) {
			t.Errorf("%q gave %v: %s", input, err, output)
		}
	}
	if threads := rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{}))); len(threads) != 1 || threads[0].Title != "" {
		t.Errorf("the refusals left %+v", threads)
	}

	if got := call(d, d.Token, "POST /v1/threads/"+thread+"/runs", `{"prompt":"say \ud83d\ude00 \\ud83d \ufffd"}`); got.status != http.StatusCreated {
		t.Errorf("a pair, an escaped backslash and a real replacement character gave %+v", got)
	}
	marked := d.Command("run", "-")
	marked.Stdin = strings.NewReader("\ufeffsay saved by Notepad\r\n")
	if output, err := marked.Output(); err != nil || string(output) != "saved by Notepad\n" {
		t.Errorf("a byte order mark gave %v: %q", err, output)
	}
}
