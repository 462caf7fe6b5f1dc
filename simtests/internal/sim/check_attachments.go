package sim

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

const attachedWhole = "a prompt goes with its attachments"

// fileFor is what a script attaches to a prompt.
func fileFor(prompt string) record.File {
	return record.File{Attachment: record.Attachment{Name: prompt + ".txt", MediaType: record.MediaText, Size: len(prompt)}, Data: []byte(prompt)}
}

// checkAttachments holds as a prompt is written. The link gives it the contents that are stored for its run.
func (w *world) checkAttachments(s *stored, prompt provider.Prompt) {
	var given []record.File
	for _, o := range w.person.orders {
		if send, _ := o.Intent.(record.Send); send.Prompt == s.label {
			given = send.Attachments
		}
	}
	w.reach(attachmentOutlastsDaemon, len(given) > 0 && w.disk.log[s.versions[0].seq-1].epoch != w.disk.epoch)
	w.require(slices.EqualFunc(given, prompt.Attachments, func(a, b record.File) bool { return a.Attachment == b.Attachment }), attachedWhole, "%s has %+v", s, prompt.Attachments)
	w.require(slices.EqualFunc(given, s.attached, func(a record.File, content []byte) bool { return slices.Equal(a.Data, content) }), attachedWhole, "%s has %q stored", s, s.attached)
}
