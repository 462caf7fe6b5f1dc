package record

import "time"

// Hit is a place in the history that has every word of a search.
type Hit struct {
	ID        string    `json:"id" doc:"A run, an item or a request."`
	Kind      HitKind   `json:"kind" doc:"prompt, reply or command."`
	CreatedAt time.Time `json:"created_at"`
	Thread    string    `json:"thread"`
	Name      string    `json:"name,omitempty" doc:"The thread's."`
	Title     string    `json:"title,omitempty" doc:"The thread's."`
	Before    string    `json:"before,omitempty" doc:"The text just before the match."`
	Match     string    `json:"match" doc:"The first word of the search, as the text has it."`
	After     string    `json:"after,omitempty"`
}

// HitKind says whose words a Hit is in.
type HitKind string

// The kinds of hit.
const (
	HitPrompt  HitKind = "prompt"  // or a steer
	HitReply   HitKind = "reply"   // or a plan
	HitCommand HitKind = "command" // or the title of another tool's call
)
