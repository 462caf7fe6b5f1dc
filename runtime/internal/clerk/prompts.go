package clerk

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"
	"unicode"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// maxFileName is the size of an attachment's name, in bytes.
const maxFileName = 255

// Send gives a thread a prompt. cmd is the rest of the command.
func (c *Clerk) Send(thread record.Thread, send record.Send, cmd command.Command) (command.Reply, error) {
	if len(send.Attachments) > 0 {
		provider, err := c.Fleet.Provider(thread.Worker, thread.Provider)
		if err == nil {
			err = DescribeAll(send.Attachments, provider)
		}
		if err != nil {
			return command.Reply{}, err
		}
	}
	cmd.Intent = send
	return c.Submit(thread, cmd)
}

// Compact queues a run that compacts a thread's conversation. cmd is the rest of the command.
func (c *Clerk) Compact(thread record.Thread, compact record.Compact, cmd command.Command) (command.Reply, error) {
	provider, err := c.Fleet.Provider(thread.Worker, thread.Provider)
	if err := cmp.Or(err, provider.Require(record.FeatureCompact)); err != nil {
		return command.Reply{}, err
	}
	cmd.Intent = compact
	return c.Submit(thread, cmd)
}

// DescribeAll gives attachments their media types and sizes, and refuses those that the provider cannot be sent.
func DescribeAll(files []record.File, provider providers.Provider) error {
	if len(files) > record.MaxAttachments {
		return record.TooLarge.Errorf("a prompt can have %d attachments, and this has %d", record.MaxAttachments, len(files))
	}
	size := 0
	for i := range files {
		if err := describe(&files[i], provider); err != nil {
			return err
		}
		size += files[i].Size
	}
	if size > record.MaxAttachedBytes {
		return record.TooLarge.Errorf("a prompt's attachments are limited to %d MiB together", record.MaxAttachedBytes>>20)
	}
	return nil
}

// describe goes by a file's content, since a screenshot's name often has the wrong ending.
func describe(file *record.File, provider providers.Provider) (err error) {
	if file.Name == "" || len(file.Name) > maxFileName || strings.ContainsFunc(file.Name, unicode.IsControl) {
		return record.Invalid.Errorf("%.100q cannot name an attachment: use one line of up to %d bytes", file.Name, maxFileName)
	}
	file.MediaType = http.DetectContentType(file.Data)
	switch file.MediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		err = provider.Require(record.FeatureImages)
	case record.MediaPDF:
		err = provider.Require(record.FeaturePDFs)
	default:
		file.MediaType = record.MediaText
		file.Data = bytes.TrimPrefix(file.Data, []byte("\ufeff"))
		if problem := record.CheckText("file", string(file.Data)); problem != nil {
			err = record.Invalid.Errorf("%q is not a PNG, JPEG, GIF, WebP or PDF, and %v. Or put its path in the prompt", file.Name, problem)
		}
	}
	file.Size = len(file.Data)
	if file.Size == 0 {
		return record.Invalid.Errorf("the attachment %q is empty", file.Name)
	}
	return err
}
