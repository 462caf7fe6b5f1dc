package tools

import (
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// A codec lets a call through unasked by its name, so a name too many would be as bad as one too few.
func TestCodecsKnowEveryToolByName(t *testing.T) {
	var served []string
	for _, tool := range List() {
		served = append(served, tool.Name)
	}
	slices.Sort(served)
	if !slices.Equal(served, slices.Sorted(slices.Values(provider.ToolNames()))) {
		t.Errorf("the server has %q, and provider.ToolNames %q", served, provider.ToolNames())
	}
}
