//go:build live && linux

package operations

import (
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestEachAlertHasARunbookEntryAndATest(t *testing.T) {
	t.Parallel()
	rules := kitFile("alerts.yml")
	alerts := matches(`- alert: (\w+)`, rules)
	if entries := matches(`(?m)^### (Reeve\w+)\n\n[^#\n]`, kitFile("../operations.md")); len(alerts) == 0 || !slices.Equal(entries, alerts) {
		t.Errorf("the runbook has %v, and the alerts are %v", entries, alerts)
	}
	if fired := matches(`alertname: (\w+)\s+eval_time: \w+\s+exp_alerts:`, kitFile("alerts_test.yml")); !slices.Equal(fired, alerts) {
		t.Errorf("the rules' tests make %v fire, and the alerts are %v", fired, alerts)
	}
	for _, rule := range strings.Split(rules, "- alert: ")[1:] {
		if name, _, _ := strings.Cut(rule, "\n"); !strings.Contains(rule, "runbook: docs/operations.md#"+strings.ToLower(name)+"\n") {
			t.Errorf("%s does not link to its entry", name)
		}
	}
}

func TestTheMetricsReferenceIsWhatIsServed(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	d.StartWorker("big")
	scrape := d.Scrape()
	var served []string
	for _, family := range matches(`(?m)^# TYPE (reeve_.*)`, scrape) {
		name, kind, _ := strings.Cut(family, " ")
		if labels := matches(`(\w+)="`, strings.Join(matches(`(?m)^`+name+`(?:_count)?\{(.*)\}`, scrape), ",")); len(labels) > 0 {
			name += "{" + strings.Join(labels, ",") + "}"
		}
		served = append(served, "`"+name+"` | "+kind)
	}
	slices.Sort(served)
	if documented := matches("(?m)^\\| (`reeve_.*?` \\| \\w+) \\|", kitFile("../operations.md")); len(served) == 0 || !slices.Equal(documented, served) {
		t.Errorf("the reference has\n%s\nand the daemon serves\n%s", strings.Join(documented, "\n"), strings.Join(served, "\n"))
	}
}
