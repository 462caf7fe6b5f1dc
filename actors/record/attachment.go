package record

import "strings"

// The limits on what is attached to one prompt.
const (
	MaxAttachments   = 10
	MaxAttachedBytes = 20 << 20
)

// The media types of attachments, beside those of images.
const (
	MediaText = "text/plain"
	MediaPDF  = "application/pdf"
)

// Attachment describes a file that goes with a prompt.
type Attachment struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type,omitempty" doc:"The daemon tells it from the content: PNG, JPEG, GIF, WebP, PDF or UTF-8 text."`
	Size      int    `json:"size,omitempty"`
}

// IsImage reports whether it is one.
func (a Attachment) IsImage() bool { return strings.HasPrefix(a.MediaType, "image/") }

// File is an attachment with its content.
type File struct {
	Attachment
	Data []byte `json:"data"`
}
