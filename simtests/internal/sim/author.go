package sim

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// author makes up a script as it is played, so that its steps are about what is
// there. It has its own generator, so the script alone replays the same schedule.
type author struct {
	w        *world
	rand     *rand.Rand
	weights  []int
	total    int
	labels   int
	reviews  bool   // its world has git and worktrees
	spends   bool   // and budgets, rate limits and threads that are outside
	spreads  bool   // and workers
	worker   string // that the current race is mostly about
	thread   string // that the current race is mostly about
	task     string // the last that was made
	beneath  string // the last that was made before the step that is being written
	outsider string // the last thread that was opened for one
	same     string // the last label that was picked
}

// reviewEvery is how many seeds there are to each that has git, which would otherwise crowd out the other races.
const reviewEvery = 3

// spendEvery is likewise for spending.
const spendEvery = 4

// Two seeds in spreadEvery have workers.
const spreadEvery = 5

func newAuthor(w *world, seed uint64) *author {
	a := &author{w: w, outsider: "o0", rand: rand.New(rand.NewPCG(seed, 2))} //nolint:gosec // it is meant to be predictable
	a.reviews = seed%reviewEvery == 0
	a.spends = seed%spendEvery == 1
	a.spreads = seed%spreadEvery < 2
	a.worker = "w1"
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
	if a.spreads {
		prologue = slices.Concat(prologue, []string{"person adds worker w1"}, a.mostOf(workerPrologue))
	}
	if a.reviews {
		prologue = append(prologue, a.mostOf(reviewPrologue)...)
	}
	if a.spends {
		prologue = append(prologue, a.mostOf(spendingPrologue)...)
	}
	for _, thread := range choices["THREAD"][:a.rand.IntN(3)] {
		prologue = append(prologue, "person opens "+thread+" in DIRECTORY"+either(a.oneIn(3), " with the rule EFFECT PATTERN WHERE", ""))
	}
	if a.oneIn(4) {
		prologue = append(prologue, "machine lacks Landlock")
	}
	if a.oneIn(6) {
		prologue = append(prologue, "person sets mode auto")
	}
	for _, line := range prologue {
		if !yield(a.write(line)) {
			return
		}
	}
	for range 10 + a.rand.IntN(40) {
		for _, race := range a.write(a.race()).races() {
			if !yield(race) {
				return
			}
		}
	}
}

func (a *author) mostOf(all []string) (lines []string) {
	for _, line := range all {
		if !a.oneIn(3) {
			lines = append(lines, line)
		}
	}
	return lines
}

// race returns templates to be played together. It soon mends whatever has brought the world to a halt.
func (a *author) race() string {
	w := a.w
	a.thread = pick(a, append(slices.Clip(choices["THREAD"]), "t1", "t1"))
	if a.spreads && a.oneIn(2) {
		a.thread = pick(a, []string{"t2", "t2", "t3"})
	}
	if w.labelled[a.thread] == nil || w.labelled[a.thread].gone != 0 {
		a.thread = "t1"
	}
	if child := a.fill("CHILD"); a.oneIn(2) && w.labelled[child] != nil {
		a.thread = child
	}
	thread, p := w.labelled[a.thread], w.processOf(&move{Step: Step{thread: a.thread}})
	trust := slices.IndexFunc(w.disk.all, func(s *stored) bool { return s.open() && s.isTrust() })
	nested := slices.IndexFunc(w.disk.all, func(s *stored) bool { return s.open() && s.is(record.KindTask) && w.taskOf(s) != nil })
	a.worker = cmp.Or(thread.asThread.Worker, a.worker)
	var parts []string
	switch {
	case w.daemon.dead:
		parts = append(parts, "daemon starts")
	case w.daemon.stopped:
		parts = append(parts, "daemon continues")
	case a.spreads && a.remedy() != "" && !a.oneIn(3):
		parts = append(parts, a.remedy())
	case p != nil && p.shim.paused && a.oneIn(3):
		parts = append(parts, "shim continues ON")
	case w.daemon.closing:
		parts = append(parts, "time passes 6s")
	case w.disk.stalled && a.oneIn(3):
		parts = append(parts, "disk resumes")
	case slices.ContainsFunc(fatalVices, func(v vice) bool { return w.vices[v] }) && a.oneIn(3):
		parts = append(parts, "provider is mended")
	case w.checkouts.stalled && a.oneIn(2):
		parts = append(parts, "git resumes")
	case w.isOverBudget(thread.ID) && !a.oneIn(3):
		parts = append(parts, "person RAISES TOP | person resumes thread ON")
	case outsideOf(thread) == record.OutsideTerminal && a.oneIn(2):
		parts = append(parts, "person takes thread back ON")
	case !w.timeOfRetry(thread.ID).IsZero() && !a.oneIn(4):
		return pick(a, retryTemplates) + either(a.oneIn(2), "", " & "+pick(a, retryTemplates))
	case a.spends && thread.asThread.Unread && a.oneIn(10):
		return "person marks RUN read" // that this has its effect is checked only if nothing races it
	case p != nil && p.shim.isCheckpointing():
		parts = append(parts, "CUT")
	case p != nil && p.setup.state == setupAsking:
		parts = append(parts, "person "+pick(a, []string{"allows", "denies"})+" "+p.setup.request.label)
	case p != nil && p.setup.state == setupRunning:
		parts = append(parts, pick(a, setupTemplates))
	case nested >= 0 && a.oneIn(8):
		return "person stops " + w.disk.all[nested].label // how far it travels up is checked only if nothing races it
	case trust >= 0 && !a.oneIn(4):
		parts = append(parts, fmt.Sprintf(pick(a, []string{"person allows %s", "person allows %s", "person denies %s", "person denies %s once"}), w.disk.all[trust].label))
	case p != nil && p.closed && p.launch.Conversation != "" && !p.agent.resumed && a.oneIn(2):
		parts = append(parts, "person begins afresh ON | person sends NEW_RUN ON")
	case (p == nil || p.closed) && !a.oneIn(4):
		parts = append(parts, "person sends NEW_RUN ON")
	case p != nil && !p.agent.ready && !p.closed && a.oneIn(2):
		parts = append(parts, "time passes 31s")
	}
	if p != nil && p.running() && p.launch.Confinement.Sandbox && a.oneIn(2) {
		parts = append(parts, pick(a, sandboxTemplates))
	}
	if a.reviews && !a.oneIn(3) {
		parts = append(parts, pick(a, reviewTemplates))
	}
	if a.spends && !a.oneIn(4) {
		parts = append(parts, pick(a, spendingTemplates))
	}
	if a.spreads && a.oneIn(2) {
		if len(parts) == 0 && a.oneIn(2) {
			return strings.ReplaceAll(pick(a, either(a.oneIn(3), placementTemplates, absenceTemplates)), "|", ";") // some things are checked only if nothing races them
		}
		parts = append(parts, pick(a, slices.Concat(absenceTemplates, placementTemplates)))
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

// remedy returns a step that brings a worker nearer to service, or "" if all are in it.
func (a *author) remedy() string {
	for _, k := range a.w.workers {
		switch {
		case k.asleep:
			return "worker " + k.name + " wakes"
		case k.row == nil:
			return "time passes 16s | person adds worker " + k.name
		case !k.running:
			return "worker " + k.name + " starts"
		case k.paused:
			return "worker " + k.name + " continues"
		case k.cutUp || k.cutDown:
			return "worker " + k.name + " is mended"
		case k.row.Draining:
			return "person calls the drain of " + k.name + " off"
		}
	}
	return ""
}

func (a *author) write(template string) Script {
	script, err := Parse(a.fillAll(template))
	if err != nil {
		panic(err)
	}
	return script
}

func (a *author) fillAll(template string) string {
	var words []string
	for word := range strings.FieldsSeq(template) {
		words = append(words, a.fill(word))
	}
	return strings.Join(words, " ")
}

func (a *author) fill(word string) string {
	switch word {
	case "|":
		a.beneath = a.task
		return "\n" + string(then)
	case ";":
		a.beneath = a.task
		return "\n"
	case "&":
		return "\n" + string(meanwhile)
	case "ON":
		return either(a.thread == "t1", "", "on "+a.thread)
	case "TOP":
		return "on " + a.w.name(a.w.disk.familyOf(a.w.labelled[a.thread].ID))
	case "NEARBY":
		return strconv.FormatInt(tokensIn(a.w.spentByFamily(a.w.labelled[a.thread].ID))+pick(a, []int64{0, 1, 2, 50, 50, 150}), 10)
	case "NEW_OUTSIDER":
		a.labels++
		a.outsider = "o" + strconv.Itoa(a.labels)
		return a.outsider
	case "OUT":
		return "on " + a.outsider
	case "ITS":
		return a.worker
	case "NEW_THREAD":
		a.labels++
		return "p" + strconv.Itoa(a.labels)
	case "SAME":
		return a.same
	case "NEW_TASK":
		a.labels++
		a.beneath, a.task = a.task, "k"+strconv.Itoa(a.labels)
		return a.task
	case "LAST_TASK":
		return a.task
	case "LAST_TASKS_RUN":
		return a.task + "-run"
	case "LAST_RUN":
		return "r" + strconv.Itoa(a.labels)
	case "NEW_COMMAND":
		return "/" + a.fill("NEW_RUN")
	case "LAST_REQUEST":
		return "q" + strconv.Itoa(a.labels)
	case "LAST_SUBAGENT":
		return "a" + strconv.Itoa(a.labels)
	case "LAST_CONNECTION":
		return "n" + strconv.Itoa(a.labels)
	case "LAST_DIAL":
		return a.fill("LAST_CONNECTION") + "-request"
	case "CONNECTION":
		return a.connection()
	case "STORED_RULE":
		return a.storedRule()
	case "BENEATH":
		return "on " + a.beneath + "-child"
	case "CHILD":
		return a.child()
	case "TASK":
		return a.existing(record.KindTask, "k")
	case "NEW_RUN", "NEW_REQUEST", "NEW_SUBAGENT", "NEW_CONNECTION":
		a.labels++
		return map[string]string{"NEW_RUN": "r", "NEW_REQUEST": "q", "NEW_SUBAGENT": "a", "NEW_CONNECTION": "n"}[word] + strconv.Itoa(a.labels)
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
		return a.fillAll(pick(a, options))
	}
	return word
}

// connection picks one that waits, or else what this very race may be about to open.
func (a *author) connection() string {
	if p := a.w.processOf(&move{Step: Step{thread: a.thread}}); p != nil && p.waitingFor(nil) != nil {
		return p.waitingFor(nil).label
	}
	return a.fill("LAST_CONNECTION")
}

// storedRule picks one that is or was stored, or else any.
func (a *author) storedRule() string {
	if len(a.w.truth.rules) == 0 {
		return a.fillAll("EFFECT PATTERN WHERE")
	}
	return pick(a, a.w.truth.rules).String()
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
			if s.is(kind) && (closedToo || s.live) {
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
