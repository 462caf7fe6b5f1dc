package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// templates are what a random script is made of, with their usual weights. A
// "|" joins steps with "then", and a "&" with "meanwhile". Words in capitals are filled in.
var templates = []struct {
	weight int
	text   string
}{
	{12, "person sends NEW_RUN ON"},
	{1, "person sends NEW_RUN for at most 3s ON"},
	{3, "person steers NEW_RUN ON"},
	{1, "person opens THREAD"},
	{7, "person allows REQUEST"},
	{2, "person allows REQUEST with the note NEW_RUN"},
	{3, "person denies REQUEST"},
	{1, "person answers REQUEST wrongly"},
	{2, "person allows REQUEST & person denies SAME"},
	{5, "person stops RUN"},
	{1, "person abandons RUN"},
	{2, "person stops RUN & person allows REQUEST"},
	{2, "person stops SUBAGENT"},
	{1, "person stops thread ON"},
	{1, "person stops thread and all beneath ON"},
	{3, "person resumes thread ON"},
	{1, "person begins afresh ON"},
	{2, "person allows REQUEST for the session"},
	{1, "agent asks NEW_REQUEST ON | person allows LAST_REQUEST for the session | person sets mode read-only ON | " +
		"person sets mode ask ON | agent asks NEW_REQUEST ON"},
	{1, "person changes the provider's settings"},
	{1, "person adds a turn elsewhere ON"},
	{1, "project changes its programs"},
	{2, "person sets mode MODE ON"},
	{1, "person sets model MODEL ON"},
	{1, "person settles thread ON & person snoozes thread ON"},
	{1, "person TIDIES thread ON"},

	{12, "SPEAKER asks NEW_REQUEST ON"},
	{4, "SPEAKER asks NEW_REQUEST as a KIND ON"},
	{2, "agent asks NEW_REQUEST under RUN ON"},
	{1, "SPEAKER asks NEW_REQUEST of a person ON"},
	{2, "agent withdraws REQUEST ON"},
	{2, "person allows REQUEST & agent withdraws SAME ON"},
	{4, "SPEAKER TALKS ON"},
	{6, "SPEAKER spawns NEW_SUBAGENT ON"},
	{1, "SPEAKER spawns NEW_SUBAGENT as a job ON"},
	{1, "agent spawns NEW_SUBAGENT as a job ON | agent finishes ON | time passes 35m"},
	{6, "agent ENDS ON"},
	{3, "SUBAGENT ENDS"},
	{2, "SUBAGENT finishes unannounced | time passes 5m"},
	{1, "SUBAGENT finishes unannounced"},
	{1, "SUBAGENT finishes | SAME restarts as NEW_SUBAGENT"},
	{2, "agent begins a turn ON"},
	{1, "agent finishes ON | agent begins a turn ON"},
	{1, "person steers NEW_RUN ON & agent finishes ON | agent begins a turn ON"},
	{1, "agent begins a turn ON | agent asks NEW_REQUEST ON | agent ENDS ON & person sends NEW_RUN ON"},
	{1, "person stops SUBAGENT & SAME finishes | SAME restarts as NEW_SUBAGENT"},
	{1, "provider prints garbage ON"},
	{1, "SPEAKER leaves NEW_REQUEST in its reply ON"},
	{5, "time passes WHILE"},

	{4, "agent delegates NEW_TASK ON"},
	{1, "person delegates NEW_TASK ON"},
	{1, "agent delegates NEW_TASK for at most 3s ON"},
	{1, "agent delegates NEW_TASK in mode MODE ON"},
	{2, "agent delegates NEW_TASK ON | agent delegates NEW_TASK BENEATH | agent delegates NEW_TASK BENEATH"},
	{2, "agent delegates NEW_TASK ON | agent speaks BENEATH | agent ENDS BENEATH"},
	{2, "agent delegates NEW_TASK ON | agent spawns NEW_SUBAGENT BENEATH | agent finishes BENEATH"},
	{1, "agent delegates NEW_TASK ON | agent leaves NEW_REQUEST BENEATH | agent finishes BENEATH"},
	{2, "person stops TASK"},
	{1, "agent cancels TASK ON"},
	{2, "agent reads TASK ON"},
	{1, "agent reads TASK ON & agent ENDS ON"},
	{2, "agent sends NEW_RUN after TASK ON"},
	{1, "agent interrupts TASK ON"},
	{1, "agent interrupts TASK ON | agent sends NEW_RUN after SAME ON"},
	{1, "agent delegates NEW_TASK ON | agent finishes ON | person stops LAST_TASK"},
	{1, "agent delegates NEW_TASK ON | agent spawns NEW_SUBAGENT BENEATH | agent finishes BENEATH | " +
		"agent sends NEW_RUN after LAST_TASK ON | agent speaks BENEATH | agent interrupts LAST_TASK ON"},
	{2, "agent leaves NEW_REQUEST ON"},

	{2, "provider dies ON"},
	{1, "provider stops reading ON"},
	{1, "provider writes an oversized line ON"},
	{1, "provider VICE"},
	{2, "actor of NODE panics ON"},
	{1, "rules panic"},
	{1, "rules panic | rules panic | rules panic"},
	{1, "daemon is killed | daemon starts"},
	{1, "daemon is killed | daemon starts | daemon is killed | daemon starts"},
	{1, "daemon is killed | daemon starts paused"},
	{1, "daemon is killed | disk is restored from its last backup | daemon starts"},
	{2, "daemon is killed | SPEAKER asks NEW_REQUEST ON | SPEAKER TALKS ON | daemon starts"},
	{1, "daemon is killed | agent delegates NEW_TASK ON | agent ENDS ON | time passes WHILE | daemon starts"},
	{1, "daemon is killed | shim is killed ON | daemon starts"},
	{1, "daemon starts with a grace of GRACE"},
	{2, "daemon hands over | time passes 1s | daemon starts"},
	{1, "daemon is paused | agent ENDS ON | time passes WHILE | daemon continues"},
	{1, "person sends NEW_RUN for at most 3s ON | agent speaks ON | agent ENDS ON | time passes 3s | time passes 1s"},
	{3, "link breaks ON"},
	{1, "link breaks ON | link breaks, and its last frames come late ON"},
	{1, "shim is killed ON"},
	{1, "shim is paused ON"},
	{1, "codec panics ON"},
	{1, "machine sleeps for 1h"},
	{1, "agent gives up its call ON"},
	{1, "daemon drains | time passes 1s | daemon calls its drain off"},
	{1, "daemon shuts down"},
	{1, "daemon drains"},
	{1, "disk DISK_FAULT"},

	{2, "client CLIENT follows FOLLOWED"},
	{4, "client CLIENT LINK_FAULT"},
	{2, "client CLIENT drops | SPEAKER asks NEW_REQUEST ON | client CLIENT reconnects and dies halfway"},
	{1, "log is pruned"},
}

var choices = map[string][]string{
	"THREAD":     {"t2", "t3", "t4"},
	"MODE":       {"read-only", "ask", "ask", "ask", "edits", "full"},
	"MODEL":      {"small", "large"},
	"TIDIES":     {"settles", "snoozes", "archives", "restores", "restores", "deletes"},
	"KIND":       {"file_change", "tool", "question", "elicitation"},
	"TALKS":      {"speaks", "speaks", "pauses", "floods", "uses a tool"},
	"ENDS":       {"finishes", "finishes", "finishes", "fails", "gives up"},
	"WHILE":      {"1s", "3s", "6s", "6s", "61s", "5m", "35m"},
	"GRACE":      {"0s", "30s", "10m", "10m"},
	"DISK_FAULT": {"stalls", "stalls", "fails a write", "fails a read"},
	"CLIENT":     {"c1", "c2"},
	"FOLLOWED":   {"everything", "t1", "CHILD"},
	"LINK_FAULT": {"drops", "reconnects", "reconnects", "reconnects and dies halfway", "stalls", "reads again"},
}

// author makes up a script as it is played, so that its steps are about what is
// there. It has its own generator, so the script alone replays the same schedule.
type author struct {
	w       *world
	rand    *rand.Rand
	weights []int
	total   int
	labels  int
	thread  string // that the current race is mostly about
	task    string // the last that was made
	beneath string // the last that was made before the step that is being written
	same    string // the last label that was picked
}

func newAuthor(w *world, seed uint64) *author {
	a := &author{w: w, rand: rand.New(rand.NewPCG(seed, 2))} //nolint:gosec // it is meant to be predictable
	// Each seed leaves out some steps and favours others: a world with every fault at once never gets far.
	for _, t := range templates {
		factor := pick(a, []int{0, 0, 1, 1, 1, 4})
		if t.weight >= 5 {
			factor = max(factor, 1)
		}
		a.weights = append(a.weights, t.weight*factor)
		a.total += t.weight * factor
	}
	return a
}

func pick[T any](a *author, options []T) T { return options[a.rand.IntN(len(options))] }

func (a *author) oneIn(n int) bool { return a.rand.IntN(n) == 0 }

func (a *author) races(yield func(Script) bool) {
	prologue := []string{"daemon starts with " + pick(a, []string{"1", "2", "3", "5", "5"}) + " slots", "daemon starts with a grace of GRACE"}
	for _, v := range vices {
		if !slices.Contains(fatalVices, v) && a.oneIn(either(v == cannotResume || v == losesConversations, 20, 6)) { // those two end most work
			prologue = append(prologue, "provider "+string(v))
		}
	}
	for _, thread := range choices["THREAD"][:a.rand.IntN(3)] {
		prologue = append(prologue, "person opens "+thread)
	}
	for _, line := range prologue {
		if !yield(a.write(line)) {
			return
		}
	}
	for range 10 + a.rand.IntN(40) {
		if !yield(a.write(a.race())) {
			return
		}
	}
}

// race returns templates to be played together. It soon mends whatever has brought the world to a halt.
func (a *author) race() string {
	w := a.w
	a.thread = pick(a, append(slices.Clip(choices["THREAD"]), "t1", "t1"))
	if w.labelled[a.thread] == nil || w.labelled[a.thread].gone != 0 {
		a.thread = "t1"
	}
	if child := a.fill("CHILD"); a.oneIn(2) && w.labelled[child] != nil {
		a.thread = child
	}
	p := w.processOf(&move{Step: Step{thread: a.thread}})
	trust := slices.IndexFunc(w.disk.all, func(s *stored) bool { return s.open() && s.isTrust() })
	var parts []string
	switch {
	case w.daemon.dead:
		parts = append(parts, "daemon starts")
	case w.daemon.stopped:
		parts = append(parts, "daemon continues")
	case p != nil && p.shim.paused && a.oneIn(3):
		parts = append(parts, "shim continues ON")
	case w.daemon.closing:
		parts = append(parts, "time passes 6s")
	case w.disk.stalled && a.oneIn(3):
		parts = append(parts, "disk resumes")
	case slices.ContainsFunc(fatalVices, func(v vice) bool { return w.vices[v] }) && a.oneIn(3):
		parts = append(parts, "provider is mended")
	case trust >= 0 && !a.oneIn(4):
		parts = append(parts, fmt.Sprintf(pick(a, []string{"person allows %s", "person allows %s", "person denies %s", "person denies %s once"}), w.disk.all[trust].label))
	case p != nil && p.closed && p.launch.Conversation != "" && !p.agent.resumed && a.oneIn(2):
		parts = append(parts, "person begins afresh ON | person sends NEW_RUN ON")
	case (p == nil || p.closed) && !a.oneIn(4):
		parts = append(parts, "person sends NEW_RUN ON")
	case p != nil && !p.agent.ready && !p.closed && a.oneIn(2):
		parts = append(parts, "time passes 31s")
	}
	for len(parts) == 0 || len(parts) < 6 && !a.oneIn(3) {
		n, i := a.rand.IntN(a.total), 0
		for ; n >= a.weights[i]; i++ {
			n -= a.weights[i]
		}
		parts = append(parts, templates[i].text)
	}
	if a.oneIn(2) {
		parts = append(parts, "daemon audits | daemon audits")
	}
	return strings.Join(parts, " & ")
}

func (a *author) write(template string) Script {
	var text strings.Builder
	for word := range strings.FieldsSeq(template) {
		text.WriteString(a.fill(word) + " ")
	}
	script, err := Parse(text.String())
	if err != nil {
		panic(err)
	}
	return script
}

func (a *author) fill(word string) string {
	switch word {
	case "|":
		a.beneath = a.task
		return "\n" + string(then)
	case "&":
		return "\n" + string(meanwhile)
	case "ON":
		return either(a.thread == "t1", "", "on "+a.thread)
	case "SAME":
		return a.same
	case "NEW_TASK":
		a.labels++
		a.beneath, a.task = a.task, "k"+strconv.Itoa(a.labels)
		return a.task
	case "LAST_TASK":
		return a.task
	case "LAST_REQUEST":
		return "q" + strconv.Itoa(a.labels)
	case "BENEATH":
		return "on " + a.beneath + "-child"
	case "CHILD":
		return a.child()
	case "TASK":
		return a.existing(record.KindTask, "k")
	case "NEW_RUN", "NEW_REQUEST", "NEW_SUBAGENT":
		a.labels++
		return map[string]string{"NEW_RUN": "r", "NEW_REQUEST": "q", "NEW_SUBAGENT": "a"}[word] + strconv.Itoa(a.labels)
	case "RUN":
		return a.existing(record.KindRun, "r")
	case "REQUEST":
		return a.existing(record.KindRequest, "q")
	case "SUBAGENT":
		return a.existing(record.KindSubagent, "a")
	case "SPEAKER":
		if label := a.existing(record.KindSubagent, "a"); a.w.labelled[label] != nil && a.oneIn(2) {
			return label
		}
		return "agent"
	case "NODE":
		return a.fill(pick(a, []string{"thread", "thread", "session", "session", "RUN", "RUN", "SUBAGENT", "SUBAGENT", "TASK", pick(a, []string{"root", "ledger"})}))
	case "VICE":
		return string(pick(a, slices.Concat(vices, fatalVices)))
	}
	if options := choices[word]; options != nil {
		return a.fill(pick(a, options))
	}
	return word
}

// child picks a delegated thread: mostly one that has a task, now and then any.
func (a *author) child() string {
	candidates, closedToo := []string{"t1"}, a.oneIn(6)
	for _, s := range a.w.disk.all {
		if s.is(record.KindTask) && s.gone == 0 && (closedToo || s.open()) {
			candidates = append(candidates, a.w.name(childOf(s)))
		}
	}
	return pick(a, candidates)
}

// existing picks a label: mostly of something live, now and then of something
// over, and failing those of what this very race may be about to make.
func (a *author) existing(kind record.Kind, prefix string) string {
	var candidates []string
	if thread, closedToo := a.w.labelled[a.thread], a.oneIn(4); thread != nil {
		for _, s := range a.w.disk.ofThread[thread.ID] {
			if s.is(kind) && (closedToo || s.current.Live()) {
				candidates = append(candidates, s.label)
			}
		}
	}
	a.same = prefix + strconv.Itoa(a.labels)
	if len(candidates) > 0 {
		a.same = pick(a, candidates)
	}
	return a.same
}
