package codex

import "github.com/reeve-runtime/reeve/runtime/internal/providers/profile"

// Profile is Codex's.
var Profile profile.Profile
