package pi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// Pi puts a remark in place of an image that the model will not see, and goes on. Here each such case fails the turn.

// sent is a prompt with images, until Pi has said what it made of them.
type sent struct {
	text   string
	images int
}

func (c *codec) sendAttached(step *provider.Step, prompt provider.Prompt) {
	text, images, err := attach(prompt)
	switch {
	case err != nil:
		c.turn.refusal = err.Error()
	case len(images) == 0:
		c.send(step, text)
	case c.greeting.BlocksImages:
		c.turn.refusal = "Pi's setting images.blockImages keeps images from the model, so the prompt was not sent"
	default:
		c.sendIfSeen(step, text, images)
	}
	c.advance(step)
}

func attach(prompt provider.Prompt) (text string, images []object, _ error) {
	var whole strings.Builder
	name, _ := splitCommand(prompt.Text)
	if name != "" && !prompt.Literal && !strings.Contains(name, "/") {
		return "", nil, wire.AttachedToCommand(name)
	}
	if name != "" {
		whole.WriteString(literalPrefix)
	}
	whole.WriteString(prompt.Text)
	for _, file := range prompt.Attachments {
		switch {
		case file.MediaType == record.MediaText:
			whole.WriteString(wire.TextOf(file))
		case file.IsImage():
			images = append(images, object{"type": "image", "mimeType": file.MediaType, "data": file.Data})
		default:
			return "", nil, fmt.Errorf("the prompt with %q was not sent, since Pi takes no %s", file.Name, file.MediaType)
		}
	}
	return whole.String(), images, nil
}

// sendIfSeen asks for the model each time, since an extension can select another.
func (c *codec) sendIfSeen(step *provider.Step, text string, images []object) {
	c.await(step, object{"type": "get_state"}, func(step *provider.Step, state response) {
		c.model = state.Data.Model
		switch {
		case c.turn.interrupted:
		case c.model.ID == "" || slices.Contains(c.model.Input, "image"): // with no model, Pi says what is wrong
			c.send(step, text, images...)
		default:
			c.turn.refusal = fmt.Sprintf("Pi's model %s takes no images, so the prompt was not sent: choose another model", c.model.fullID())
		}
	})
}

// checkImages stops a turn whose prompt has lost an image, as one does that Pi cannot decode.
func (c *codec) checkImages(step *provider.Step, heard message) {
	t := c.turn
	remarks, isSent := strings.CutPrefix(heard.Content.text(), t.sent.text)
	if t.sent.images == 0 || !isSent {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(heard.Content), func(b block) bool { return b.Type != "image" })
	if len(kept) < t.sent.images {
		t.refusal = strings.TrimSpace("Pi could not give the model every image. " + record.Cut(strings.TrimSpace(remarks), maxToolError))
		c.abort(step)
	}
	t.sent = sent{}
}
