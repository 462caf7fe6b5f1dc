//go:build live && linux

package live

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// apiUser takes one conversation from a provider's own terminal, through all that Reeve can do with it, and
// back. Pi, OpenCode and Gemini start slowly, so each has one such story. A failed run costs a start, so each comes where one is due.
type apiUser struct {
	*world
	api    *client.Client
	thread string
	// once turns the arguments that open the provider's terminal into those that give it one prompt, and exit.
	once func(args []string, prompt string) []string
}

const (
	// attachedText would have a provider read a file and run a command, if it were more than text.
	attachedText = "@secret.txt !`touch ran` $1\n  an indented line"
	secretText   = "The password is plum."
	// callCost is that of one reply, at the prices per million that the tests give: 10 for input, 5 cached, and 100 for output.
	callCost = (10*(inputTokens-cachedTokens) + 5*cachedTokens + 100*outputTokens) / 1e6
)

func newAPIUser(w *world, once func(args []string, prompt string) []string) *apiUser {
	w.write(w.file("secret.txt"), secretText)
	w.serve()
	u := &apiUser{world: w, api: client.New(w.url, w.token), once: once}
	w.t.Cleanup(u.api.Close)
	return u
}

func namedFile(name string, data []byte) record.File {
	return record.File{Attachment: record.Attachment{Name: name}, Data: data}
}

func (u *apiUser) picture() record.File {
	var data bytes.Buffer
	u.must(png.Encode(&data, image.NewGray(image.Rect(0, 0, 3, 2))))
	return namedFile("shot.png", data.Bytes())
}

func (u *apiUser) paper() record.File { return namedFile("paper.pdf", []byte("%PDF-1.4\n%%EOF\n")) }

func (u *apiUser) current() record.Thread { return get[record.Thread](u.world, "threads/"+u.thread) }

func (u *apiUser) types(text string, want record.Status, files ...record.File) record.Run {
	u.t.Helper()
	run, err := u.api.Send(u.t.Context(), u.thread, record.Send{Prompt: text, Attachments: files})
	u.must(err)
	return u.ended(run, want)
}

func (u *apiUser) asks(replies ...reply) record.Run {
	u.t.Helper()
	return u.types(u.model.prompt(replies...), record.Completed)
}

func (u *apiUser) choose(model, effort string) {
	u.t.Helper()
	u.reeve("stop", u.thread)
	_, err := u.api.UpdateThread(u.t.Context(), u.thread, record.UpdateThread{Model: &model, Effort: &effort})
	u.must(err)
}

func (u *apiUser) compacts(instructions string) record.Run {
	u.t.Helper()
	run, err := u.api.Compact(u.t.Context(), u.thread, record.Compact{Instructions: instructions})
	u.must(err)
	return u.ended(run, record.Completed)
}

// expectModels finds these among those that are listed.
func (u *apiUser) expectModels(want ...record.Model) {
	u.t.Helper()
	models, err := u.api.Models(u.t.Context(), u.name)
	u.must(err)
	for _, one := range want {
		if !slices.ContainsFunc(models, func(m record.Model) bool {
			return m.ID == one.ID && m.Default == one.Default && slices.Equal(m.Efforts, one.Efforts)
		}) {
			u.t.Errorf("the models lack %s: %s", toJSON(one), toJSON(models))
		}
	}
}

// beginsOutside has a conversation in the provider's own CLI, and returns its prompt.
func (u *apiUser) beginsOutside() string {
	u.t.Helper()
	prompt := u.model.prompt(say("Begun in the terminal."))
	u.runInProject(slices.Concat(u.program, u.once(nil, prompt))...)
	return prompt
}

func (u *apiUser) onlyConversation(title string) record.Conversation {
	u.t.Helper()
	listed, err := u.api.Conversations(u.t.Context(), u.name, u.project)
	u.must(err)
	if len(listed.Items) != 1 || listed.Items[0].Title != title || listed.Items[0].UpdatedAt.IsZero() {
		u.t.Fatalf("the conversations are %s, want one titled %q", toJSON(listed), title)
	}
	return listed.Items[0]
}

// imports makes a thread of the conversation that began so, and returns its first run.
func (u *apiUser) imports(create record.CreateThread, began string) record.Run {
	u.t.Helper()
	create.Provider = u.name
	create.Cwd = u.project
	thread, err := u.api.CreateThread(u.t.Context(), create)
	u.must(err)
	u.thread = thread.ID
	run := u.asks(say("Imported."))
	u.expectText("the imported conversation", u.model.lastAsked(run.Prompt).body, began, "Begun in the terminal.")
	return run
}

// handsOff returns what the model was sent from the provider's own CLI, and then Reeve's next run.
func (u *apiUser) handsOff(before record.Run) (asking, record.Run) {
	u.t.Helper()
	handoff, err := u.api.HandOff(u.t.Context(), u.thread)
	u.must(err)
	present := make(chan error, 1)
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	defer cancel()
	go func() { present <- u.api.BePresent(ctx, u.thread) }()

	outside := u.model.prompt(say("Said outside."))
	program, args := handoff.Command[:len(u.program)], handoff.Command[len(u.program):]
	u.runInProject(slices.Concat(program, u.once(args, outside))...)
	asked := u.model.lastAsked(outside)
	u.expectText("the conversation in the CLI", asked.body, before.Prompt)

	_, err = u.api.TakeBack(ctx, u.thread)
	u.must(err)
	u.must(<-present)
	after := u.asks(say("After the handoff."))
	u.expectText("the conversation, once it is back", u.model.lastAsked(after.Prompt).body, before.Prompt, outside, "Said outside.")
	return asked, after
}

// attaches sends these files with one of text, and expects the model to get them all as they are.
func (u *apiUser) attaches(media ...record.File) {
	u.t.Helper()
	notes := namedFile("notes.txt", []byte(attachedText))
	run := u.types("/a/path "+u.model.prompt(say("Seen.")), record.Completed, append(media, notes)...)
	asked := u.model.lastAsked(run.Prompt)
	u.expectText("the prompt", asked.texts("user"), attachedText)
	for _, file := range media {
		u.expectText("the request with "+file.Name, asked.body, base64.StdEncoding.EncodeToString(file.Data))
	}
	if strings.Contains(asked.body, secretText) {
		u.t.Error("a file that an attachment mentions was read")
	}
	u.expectFile("ran", false)
}

// expectSpent is for a run of so many calls of the model.
func (u *apiUser) expectSpent(run record.Run, calls int64, costOfEach float64) {
	u.t.Helper()
	want := record.Usage{InputTokens: calls * inputTokens, CachedInputTokens: calls * cachedTokens, OutputTokens: calls * outputTokens}
	want.CostUSD = math.Round(float64(calls)*costOfEach*1e9) / 1e9
	if run.Usage != want {
		u.t.Errorf("the run %q has spent %+v, want %+v", run.Prompt, run.Usage, want)
	}
}

func (u *apiUser) expectContext(want record.Context) {
	u.t.Helper()
	if got := u.current().Context; got != want {
		u.t.Errorf("the context is %+v, want %+v", got, want)
	}
}

func (u *apiUser) expectRateLimit(run record.Run) {
	u.t.Helper()
	if run.Cause != record.CauseRateLimit {
		u.t.Errorf("the cause is not a rate limit: %s", toJSON(run))
	}
}
