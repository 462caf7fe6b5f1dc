package provider

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Findings are what a provider would read from the disk if it started now.
type Findings struct {
	// Project has the programs of the directory, if any, and what a person has decided about them.
	Project record.Project
	// Inputs changes whenever the provider's settings, login, instructions or program do.
	Inputs string
	// LastPrompt is when the conversation was last added to, by any process; zero if that cannot be told.
	LastPrompt time.Time
	// Dir is the directory, named as in a Subject.
	Dir string
	// Checkout is the top of the git checkout that it is in, if that is to have checkpoints.
	Checkout string
	// Repository and Branch are those of the checkout that it is in, if any.
	Repository, Branch string
	// Setup is that of its project, if any.
	Setup Setup
	// CanForbidWrites says that the kernel can enforce read-only mode.
	CanForbidWrites bool
}
