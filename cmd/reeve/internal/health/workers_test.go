package health

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func TestOnlyAFewOfTheWorkersThatAreNotReadyAreNamed(t *testing.T) {
	workers := []record.Worker{{Name: "big", Status: record.Ready}}
	for i := range maxNamed + 1 {
		workers = append(workers, record.Worker{Name: fmt.Sprint("w", i), Status: record.Away})
	}
	var out strings.Builder
	New(term.NewConsole(&out), nil).Workers(workers)
	said := out.String()
	if !strings.HasPrefix(said, "7 workers, 1 ready; w0 is away") || strings.Count(said, "is away") != maxNamed || !strings.HasSuffix(said, "has the rest\n") {
		t.Errorf("got %q", said)
	}
}
