package acp

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// promptCapabilities is what an agent accepts in a prompt, beside text.
type promptCapabilities struct {
	Images    bool `json:"image"`
	Resources bool `json:"embeddedContext"`
}

// attached returns the blocks that follow a prompt's text, or else why the prompt must not be sent.
func (c *codec) attached(prompt provider.Prompt) (blocks []object, _ error) {
	name := commandName(prompt.Text)
	if len(prompt.Attachments) > 0 && !prompt.Literal && name != "" && (c.offers(name) || !strings.Contains(name, "/")) {
		return nil, wire.AttachedToCommand(name)
	}
	for _, file := range prompt.Attachments {
		if file.MediaType == record.MediaText {
			blocks = append(blocks, object{"type": "text", "text": wire.TextOf(file)})
			continue
		}
		block, err := c.dialect.mediaBlock(c.accepts, file)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, block)
	}
	return blocks, nil
}

func (plain) mediaBlock(t promptCapabilities, file record.File) (object, error) {
	switch {
	case file.IsImage() && t.Images:
		return imageBlock(file), nil
	case !file.IsImage() && t.Resources:
		resource := object{"uri": "attachment:///" + url.PathEscape(file.Name), "mimeType": file.MediaType, "blob": file.Data}
		return object{"type": "resource", "resource": resource}, nil
	}
	return nil, fmt.Errorf("the agent takes no %s, so the prompt with %q was not sent", file.MediaType, file.Name)
}

func imageBlock(file record.File) object {
	return object{"type": "image", "mimeType": file.MediaType, "data": file.Data}
}
