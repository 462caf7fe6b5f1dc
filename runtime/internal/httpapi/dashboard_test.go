package httpapi

import (
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/web/markdown"
)

func dashboardRules(t *testing.T, pattern string) [][]string {
	source, err := os.ReadFile("../web/assets/daemon-rules.js")
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(pattern).FindAllStringSubmatch(string(source), -1)
}

func numberIn(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func limitInTag(input any, field, key string) int {
	found, _ := reflect.TypeOf(input).FieldByName(field)
	return numberIn(found.Tag.Get(key))
}

func TestTheDashboardHasTheDaemonsLimits(t *testing.T) {
	got := map[string]int{}
	for _, limit := range dashboardRules(t, `(?m)^  (\w+): (\d+)(?: << (\d+))?,`) {
		got[limit[1]] = numberIn(limit[2]) << numberIn(limit[3])
	}
	want := map[string]int{
		"attachments":        record.MaxAttachments,
		"attachedBytes":      record.MaxAttachedBytes,
		"markdownBytes":      markdown.MaxBytes,
		"markdownBatchBytes": maxMarkdownBytes,
		"markdownBatchTexts": limitInTag(markdownInput{}.Body, "Texts", "maxItems"),
		"searchLength":       maxSearchSize,
		"filterLength":       limitInTag(threadsInput{}, "Matching", "maxLength"),
	}
	if !maps.Equal(got, want) {
		t.Errorf("it has %v, want %v", got, want)
	}
}

func TestTheDashboardFiltersThreadsAsTheDaemonDoes(t *testing.T) {
	var got []string
	for _, field := range dashboardRules(t, `thread\.([\w?.]+),`) {
		got = append(got, field[1])
	}
	want := namesOf(record.Thread{
		Name: "name", Title: "title", Provider: "provider", Worker: "worker", Cwd: "cwd", Branch: "branch",
		Worktree: record.Worktree{Source: "worktree?.source", Repository: "worktree?.repository", Branch: "worktree?.branch"},
	})
	if !slices.Equal(got, want) {
		t.Errorf("it looks in %q, want %q", got, want)
	}
}
