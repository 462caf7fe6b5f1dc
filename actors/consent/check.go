package consent

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// maxPattern is the size of a rule's pattern, in bytes.
const maxPattern = 1 << 10

// Check refuses a rule that would not do what it seems to, and returns any other in its one spelling, with no id.
func Check(r record.Rule) (record.Rule, error) {
	field, pattern := r.Pattern()
	patterns := slices.DeleteFunc([]string{r.Command, r.Tool, r.Path, r.Host}, func(p string) bool { return p == "" })
	switch {
	case r.Effect != record.Allow && r.Effect != record.Deny:
		return r, record.Invalid.Errorf("a rule's effect is allow or deny, and not %.100q", r.Effect)
	case len(patterns) != 1 || strings.TrimSpace(pattern) == "":
		return r, record.Invalid.Errorf("a rule is about one command, tool, path or host: give exactly one")
	case len(pattern) > maxPattern:
		return r, record.TooLarge.Errorf("a rule's %s is limited to %d bytes", field, maxPattern)
	}
	if err := cmp.Or(record.CheckText(field, pattern), record.CheckText("cwd", r.Cwd)); err != nil {
		return r, err
	}
	pattern = strings.TrimSpace(pattern)
	var err error
	switch {
	case r.Tool != "":
		r.Tool, err = checkTool(pattern)
	case r.Path != "":
		r.Path, err = checkPath(pattern)
	case r.Host != "":
		r.Host, err = CheckHost(pattern)
	default:
		r.Command, err = checkCommand(pattern)
	}
	if err != nil {
		return r, record.Invalid.Errorf("the %s %q cannot be a rule: %v", field, pattern, err)
	}
	r.ID = ""
	r.CreatedAt = time.Time{}
	return r, nil
}
