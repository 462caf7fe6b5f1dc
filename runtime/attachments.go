package runtime

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// CheckAttachments refuses what a daemon would, so that a caller can find out before it makes a thread.
func CheckAttachments(files []record.File, provider record.Provider) error {
	return clerk.DescribeAll(slices.Clone(files), providers.Provider{Provider: provider})
}
