package editor

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/reeve-runtime/reeve/actors/record"
)

// maxFileName is the size of an attachment's name that the daemon takes, in bytes.
const maxFileName = 255

// block is a part of the editor's prompt.
type block struct {
	Type, Text, Name, URI string
	Data                  []byte
	Resource              struct {
		URI, Text string
		Blob      []byte
	}
}

// sendOf makes one prompt of its parts. A file is named where the person mentioned it, and its content, if that came too, is attached.
func sendOf(blocks []block) (send record.Send, _ error) {
	var prompt strings.Builder
	wasText := false
	for _, b := range blocks {
		words, file := "", record.File{}
		switch b.Type {
		case "text":
			words = b.Text
		case "resource_link":
			words = mention(cmp.Or(b.Name, nameOf(b.URI)), b.URI)
		case "resource":
			file.Name = nameOf(b.Resource.URI)
			file.Data = slices.Concat(b.Resource.Blob, []byte(b.Resource.Text))
			words = mention(file.Name, b.Resource.URI)
		case "image":
			if len(b.Data) == 0 {
				return send, record.Invalid.Errorf("an image in the prompt has no data")
			}
			file.Name = cmp.Or(nameOf(b.URI), "image")
			file.Data = b.Data
		default:
			return send, record.Unsupported.Errorf("a prompt cannot have a part of the type %.100q: Reeve takes text, images and files", b.Type)
		}
		if len(file.Data) > 0 {
			file.Name = cmp.Or(file.Name, "attachment")
			send.Attachments = append(send.Attachments, file)
		}
		prompt.WriteString(gap(prompt.String(), words, wasText && b.Type == "text"))
		prompt.WriteString(words)
		wasText = b.Type == "text"
	}
	send.Prompt = prompt.String()
	if strings.TrimSpace(send.Prompt) == "" && len(send.Attachments) > 0 {
		send.Prompt = "See what is attached."
	}
	return send, nil
}

// gap keeps two parts from running together.
func gap(before, after string, areBothText bool) string {
	switch {
	case before == "", after == "", strings.TrimRightFunc(before, unicode.IsSpace) != before, strings.TrimLeftFunc(after, unicode.IsSpace) != after:
		return ""
	case areBothText:
		return "\n"
	}
	return " "
}

// mention is a link, since a bare path at the start of a prompt would pass for a slash command.
func mention(name, uri string) string { return "[" + name + "](" + uri + ")" }

// nameOf returns the last part of an address, as one line.
func nameOf(uri string) string {
	if address, err := url.Parse(uri); err == nil && address.Path != "" {
		uri = path.Base(address.Path)
	}
	words := strings.FieldsFunc(strings.ToValidUTF8(uri, " "), unicode.IsControl)
	return record.Cut(strings.Join(words, " "), maxFileName)
}
