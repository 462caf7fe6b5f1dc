package acp

import (
	"fmt"
	"net/url"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// takes is what an agent accepts in a prompt, beside text.
type takes struct {
	Images    bool `json:"image"`
	Resources bool `json:"embeddedContext"`
}

func (t takes) blocksOf(files []record.File) (blocks []object, _ error) {
	for _, file := range files {
		switch {
		case file.MediaType == record.MediaText:
			blocks = append(blocks, object{"type": "text", "text": wire.TextOf(file)})
		case file.IsImage() && t.Images:
			blocks = append(blocks, object{"type": "image", "mimeType": file.MediaType, "data": file.Data})
		case !file.IsImage() && t.Resources:
			resource := object{"uri": "attachment:///" + url.PathEscape(file.Name), "mimeType": file.MediaType, "blob": file.Data}
			blocks = append(blocks, object{"type": "resource", "resource": resource})
		default:
			return nil, fmt.Errorf("the agent takes no %s, so the prompt with %q was not sent", file.MediaType, file.Name)
		}
	}
	return blocks, nil
}
