package httpapi

import (
	"context"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/web/markdown"
)

// maxMarkdownBytes is how much text one request may have parsed.
const maxMarkdownBytes = 4 * markdown.MaxBytes

type markdownInput struct {
	Body struct {
		Texts []string `json:"texts" maxItems:"200" doc:"256 KiB in all."`
	}
}

func (s *server) markdownRoute() {
	op := needing(record.ScopeRead, s.operation("POST /v1/markdown", "parse-markdown", "Parse Markdown into elements that are safe to show, as the dashboard does"))
	route(s, op, func(_ context.Context, in *markdownInput) (*output[record.Page[markdown.Document]], error) {
		parsed, size := record.Page[markdown.Document]{Items: []markdown.Document{}}, 0
		for _, text := range in.Body.Texts {
			size += len(text)
			if size > maxMarkdownBytes {
				return nil, record.TooLarge.Errorf("the texts are limited to %d bytes in all", maxMarkdownBytes)
			}
			parsed.Items = append(parsed.Items, markdown.Parse(text))
		}
		return give(parsed, nil)
	})
}
