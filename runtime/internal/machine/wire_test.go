package machine

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/linkio"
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

func shapeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct:
		var fields []string
		for field := range t.Fields() {
			if field.IsExported() {
				fields = append(fields, field.Name+" "+field.Tag.Get("json")+" "+shapeOf(field.Type))
			}
		}
		return t.Name() + fmt.Sprint(fields)
	case reflect.Slice, reflect.Map, reflect.Pointer:
		return t.Kind().String() + " of " + shapeOf(t.Elem())
	}
	return t.Kind().String()
}

// A daemon serves the workers of any release that has its protocol, which have that release's types.
func TestTheJobsAreThoseOfTheirProtocol(t *testing.T) {
	values := []any{Opening{}, Opened{}, message{}, carrier.Hello{}, carrier.Welcome{}}
	for _, name := range slices.Sorted(maps.Keys(kinds())) {
		job, _ := kinds()[name].readJob(strings.NewReader(""))
		result, _ := kinds()[name].readResult(strings.NewReader(""))
		values = append(values, job, result)
	}
	shapes := sha256.New()
	for _, value := range values {
		shapes.Write([]byte(shapeOf(reflect.TypeOf(value))))
	}
	if got := fmt.Sprintf("protocol %d is %x", carrier.Protocol, shapes.Sum(nil)[:8]); got != "protocol 1 is 9be260171cc7a791" {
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
