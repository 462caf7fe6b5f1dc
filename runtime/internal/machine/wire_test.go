package machine

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/linkio"
	"github.com/reeve-runtime/reeve/runtime/internal/wireshape"
)

func TestEveryJobIsAKind(t *testing.T) {
	var found []string
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		source, _ := os.ReadFile(file)
		for _, match := range regexp.MustCompile(`(?m)^func \((?:\w+ )?(\w+)\) do\(`).FindAllStringSubmatch(string(source), -1) {
			found = append(found, match[1])
		}
	}
	if slices.Sort(found); !slices.Equal(found, slices.Sorted(maps.Keys(kinds()))) {
		t.Errorf("the source has %v", found)
	}
}

// A daemon serves the workers of any release that has its protocol, which have that release's types.
func TestTheJobsAreThoseOfTheirProtocol(t *testing.T) {
	values := []any{Opening{}, Opened{}, message{}, carrier.Hello{}, carrier.Welcome{}}
	for _, name := range slices.Sorted(maps.Keys(kinds())) {
		job, _ := kinds()[name].readJob(strings.NewReader(""))
		result, _ := kinds()[name].readResult(strings.NewReader(""))
		values = append(values, job, result)
	}
	if got := fmt.Sprintf("protocol %d is %s", carrier.Protocol, wireshape.Digest(values...)); got != "protocol 1 is 9afda2df71f2d19b" {
		t.Errorf("%s: if the jobs of this protocol have been released, give the new ones the next", got)
	}
}

func TestOnlyADiffMayBeLarge(t *testing.T) {
	large := strings.Repeat("x", maxResult)
	for kind, result := range map[string]any{"Diff": Changes{Patch: large}, "Merge": Conflicts{Prompt: large}} {
		var stream bytes.Buffer
		_ = linkio.WriteOne(&stream, result)
		if _, err := kinds()[kind].readResult(&stream); errors.Is(err, linkio.ErrForeign) != (kind != "Diff") {
			t.Errorf("the result of %s gave %v", kind, err)
		}
	}
}
