package record

import "time"

// SignIn is a code that a browser can trade for the token, once. It is not stored.
type SignIn struct {
	Code      string    `json:"code"`
	ExpiresAt time.Time `json:"expires_at"`
	PublicURL string    `json:"public_url,omitempty" doc:"Where other devices reach the daemon, if that is set."`
}
