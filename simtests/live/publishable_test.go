//go:build live && linux

package live

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A recording keeps the shape of what a provider says, and not its prompts, catalogs and defaults.
const (
	maxRecordedText    = 100 // in characters
	maxRecordedList    = 200 // in bytes of JSON
	maxRecordedMembers = 30  // past which an object's empty ones go
)

// unrecorded names the bulkiest members that no codec reads: times, statistics and settings.
var unrecorded = strings.Fields(`
	timestamp written_at emittedAtMs startedAtMs completedAtMs user_message_uuid owed_rows
	model_usage_since_last_result subagent_stats rateLimits cost work_in_flight
	origins features model_providers tui threadSettings environments readState userAgent availableCommands`)

var (
	loopbackAddress = regexp.MustCompile(`127\.0\.0\.1:\d+`)
	notAlphanumeric = regexp.MustCompile(`[^a-zA-Z0-9]`)
)

// publishable puts placeholders for what is this machine's, and shortens the provider's lines.
func (w *world) publishable(transcript string) string {
	host, err := os.Hostname()
	w.must(err)
	root := strings.TrimPrefix(w.root, "/") // as some providers give it, and others make a folder's name of it
	transcript = strings.NewReplacer(
		root, "world", notAlphanumeric.ReplaceAllString(root, "-"), "world",
		programs.Modules, "/node_modules", programs.Node, "/bin/node", filepath.Dir(programs.Reeve), "/bin", toJSON(host), `"host"`,
	).Replace(loopbackAddress.ReplaceAllString(transcript, "127.0.0.1:1"))

	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for line := range strings.Lines(transcript) {
		said, isProviders := strings.CutPrefix(line, "< ")
		if !isProviders {
			text.WriteString(line)
			continue
		}
		var message any
		decoder := json.NewDecoder(strings.NewReader(said))
		decoder.UseNumber()
		w.must(decoder.Decode(&message))
		text.WriteString("< ")
		w.must(encoder.Encode(shortened(message)))
	}
	if agentToken.MatchString(text.String()) {
		w.t.Error("the recording has the token of Reeve's tools")
	}
	return text.String()
}

func shortened(value any) any {
	switch value := value.(type) {
	case string:
		isData := json.Valid([]byte(value)) || strings.Contains(value, "\n@@ ")
		if letters := []rune(value); len(letters) > maxRecordedText && !isData {
			return string(letters[:maxRecordedText]) + "…"
		}
	case []any:
		for i := range value {
			value[i] = shortened(value[i])
		}
		if len(value) > 3 && len(toJSON(value)) > maxRecordedList {
			return []any{}
		}
	case object:
		for key := range value {
			value[key] = shortened(value[key])
		}
		crowded := len(value) > maxRecordedMembers
		maps.DeleteFunc(value, func(key string, member any) bool { return slices.Contains(unrecorded, key) || crowded && member == nil })
	}
	return value
}
