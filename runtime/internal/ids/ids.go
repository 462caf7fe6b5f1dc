// Package ids makes the ids of records.
package ids

import (
	"crypto/rand"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// length gives 70 random bits, so that a clash is unlikely even among a billion records.
const length = 14

// New returns an id of a kind.
func New(kind record.Kind) string { return kind.ID(strings.ToLower(rand.Text()[:length])) }

// IsOf reports whether New could have given an id for a kind.
func IsOf(kind record.Kind, id string) bool {
	random, hasPrefix := strings.CutPrefix(id, kind.ID(""))
	return hasPrefix && len(random) == length && strings.Trim(random, "abcdefghijklmnopqrstuvwxyz234567") == ""
}
