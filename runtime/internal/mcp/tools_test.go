package mcp

import (
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// A codec lets a call through unasked by its name, so a name too many would be as bad as one too few.
func TestCodecsKnowEveryToolByName(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: provider.ToolServer}, nil)
	addTools(server)
	ours, theirs := sdk.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), ours, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), theirs, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	var served []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		served = append(served, tool.Name)
	}
	if slices.Sort(served); !slices.Equal(served, slices.Sorted(slices.Values(provider.ToolNames()))) {
		t.Errorf("the server has %q, and provider.ToolNames %q", served, provider.ToolNames())
	}
}
