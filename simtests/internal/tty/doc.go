// Package tty runs a reeve command on a pseudo-terminal, with an emulator that shows what a person would see.
package tty
