// Package wire is what the codecs have in common: reading and writing JSON, keeping
// the open requests of both sides, and the forms of a diff and of a tool's output. It knows no provider.
package wire
