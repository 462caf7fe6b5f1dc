package card

import (
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func TestACardShowsAllOfAPlanAsText(t *testing.T) {
	r := record.Request{Provider: "claude", Ask: record.Ask{Kind: record.RequestTool, Plan: "# Tidy up\n\n- [ ] Delete \"old\"\u202e"}}
	var out strings.Builder
	Show(term.NewConsole(&out), r, new(client.View))
	if want := "? claude asks to carry out a plan  \n  │ # Tidy up\n  │ \n  │ - [ ] Delete \"old\"\\u202e\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
	if got := wording.Summary(r); got != "plan: Tidy up" {
		t.Errorf("its summary is %q", got)
	}
}

func TestOnlyAHeadingOfTheDiffStandsForALocation(t *testing.T) {
	r := record.Request{Ask: record.Ask{
		Diff:      "--- /app/a\n+++ /app/a\n@@ -0,0 +1 @@\n+see +++ /etc/hosts\n",
		Locations: []string{"/app/a", "/etc/hosts", "/app/b"},
	}}
	if got := OtherLocations(r); !slices.Equal(got, []string{"/etc/hosts", "/app/b"}) {
		t.Errorf("got %v", got)
	}
}

func TestACardSaysWhatEachAnswerSends(t *testing.T) {
	options := []record.Option{{Name: "Go on", Decision: record.Allow}, {Name: "Always"}, {Name: "Abort", Decision: record.Deny}}
	var out strings.Builder
	Show(term.NewConsole(&out), record.Request{Ask: record.Ask{Options: options}}, new(client.View))
	want := "  │ if you allow, Reeve replies: Go on\n  │ if you deny, Reeve replies: Abort\n  │ a reply that Reeve never sends: Always\n"
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
