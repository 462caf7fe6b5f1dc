package sim

import (
	"slices"
	"strconv"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// files are what every provider would read as it starts. Each number counts changes.
type files struct {
	programs int // the project has none until the first
	settings int
	added    map[string]time.Time // when each conversation was last added to from outside
	// programsAt has their number as each session began.
	programsAt map[string]int
}

func defineFileVerbs(define func(string, action)) {
	define("project changes its programs", func(w *world, _ *move) bool {
		w.files.programs++
		return true
	})
	define("person changes the provider's settings", func(w *world, _ *move) bool {
		w.files.settings++
		return true
	})
	define("person adds a turn elsewhere", func(w *world, m *move) bool {
		thread := w.find(m, "thread")
		if thread != nil {
			w.now = w.now.Add(time.Microsecond)
			w.files.added[thread.asThread.Conversation] = w.now
		}
		return thread != nil
	})
}

func (w *world) survey(dir, conversation string) provider.Findings {
	found := provider.Findings{Inputs: strconv.Itoa(w.files.settings), LastPrompt: w.files.added[conversation], Dir: dir, CanForbidWrites: !w.lacksLandlock}
	found.Checkout = w.checkoutOf(dir)
	if w.hasSetup {
		found.Setup = provider.Setup{Command: setupCommand, Dir: dir}
	}
	if w.files.programs > 0 {
		digest := strconv.Itoa(w.files.programs)
		found.Project = record.Project{Trust: record.Trust{Digest: digest, Decision: w.disk.trust[digest]}, Programs: []record.Program{{File: "hook"}}}
	}
	return found
}

// checkTrust holds a launch against the modes and the programs that there have been since its session began.
func (w *world) checkTrust(launch actors.Launch, session *stored) {
	const check = "a project's programs load only by consent"
	var modes []record.Mode
	for seq := session.versions[0].seq; seq <= w.disk.seq() && session.gone == 0; seq++ {
		modes = append(modes, w.modeAt(session.Thread, seq))
	}
	if len(modes) == 0 {
		return
	}
	consents := slices.Contains(modes, record.ModeFull) || w.files.programs == 0
	for version := w.files.programsAt[session.ID]; version <= w.files.programs; version++ {
		consents = consents || version == 0 || w.truth.allowed[strconv.Itoa(version)]
	}
	modes = slices.Compact(modes)
	w.require(!launch.Trusted || consents && !launch.ReadOnly, check, "%+v in %v", launch, modes)
	w.require(len(modes) > 1 || launch.ReadOnly == (modes[0] == record.ModeReadOnly), check, "%+v in %v", launch, modes)
	w.require(len(modes) > 1 || launch.Trusted || modes[0] != record.ModeFull, check, "%+v in %v", launch, modes)
}
