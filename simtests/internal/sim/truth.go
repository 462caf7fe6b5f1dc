package sim

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// truth is what really happened at the providers, by label. The checkers hold the records against it.
type truth struct {
	requests                       map[string]*asking
	subagents                      map[string]*subagent
	speeches                       map[string]*speech
	connections                    map[string]*connection
	rules                          []record.Rule       // all that have ever been stored for all threads
	heard                          map[string]int      // how often each prompt or steered message reached an agent
	told                           map[string][]string // by task, the runs in which its result reached an agent
	allowed                        map[string]bool     // the digests of the programs that a person has ever allowed
	news                           map[string][]*news  // by thread
	setUpBy                        map[string]*process // by thread, the latest whose setup succeeded
	wakes, retries, trusts, setups int
	turnsEnded                     map[string]record.Status // by run
	turnsEndedAt                   map[string]time.Time
	endedAt                        map[string]time.Time // by session, when a daemon first had it ended
	receipts                       map[string]command.Reply
	committed                      map[*process]int       // the place of the latest event that is known to be stored
	countedNow                     []report               // by the latest commit
	limitedUntil                   map[string]time.Time   // by run, for those that a rate limit has failed; zero if no time was given
	resets                         map[string][]time.Time // by thread, all that its providers have given
}

func newTruth() truth {
	return truth{
		requests: map[string]*asking{}, subagents: map[string]*subagent{}, speeches: map[string]*speech{}, connections: map[string]*connection{},
		heard: map[string]int{}, turnsEnded: map[string]record.Status{}, committed: map[*process]int{},
		receipts: map[string]command.Reply{}, told: map[string][]string{}, allowed: map[string]bool{}, turnsEndedAt: map[string]time.Time{},
		endedAt: map[string]time.Time{}, news: map[string][]*news{}, setUpBy: map[string]*process{}, limitedUntil: map[string]time.Time{}, resets: map[string][]time.Time{},
	}
}

var taskIDs, requestID = regexp.MustCompile(`tsk_\d+`), regexp.MustCompile(`req_\d+`)

// hear notes that an agent has read a prompt.
func (t *truth) hear(prompt provider.Prompt) {
	_, message := splitPrompt(prompt.Text)
	t.heard[message]++
	for _, id := range taskIDs.FindAllString(message, -1) {
		t.told[id] = append(t.told[id], prompt.Run)
	}
}

// makerOf returns the truth about who made a record, or nil if no provider did.
func (t *truth) makerOf(s *stored) *made {
	switch s.kind {
	case record.KindRequest:
		if s.isQuestion() || s.isTrust() {
			return nil
		}
		return &t.requests[s.label].made
	case record.KindSubagent:
		return &t.subagents[s.label].made
	default:
		if speech := t.speeches[s.label]; speech != nil {
			return &speech.made
		}
		return nil
	}
}

// askingOf returns the truth about a request that a provider or its shim made, or nil for any other record.
func (t *truth) askingOf(s *stored) *asking {
	if !s.is(record.KindRequest) || s.isQuestion() || s.isTrust() {
		return nil
	}
	return t.requests[s.label]
}

// label gives a new record the name by which scripts know it. Labels travel as titles and prompts.
func (w *world) label(s *stored) {
	switch r := s.current.(type) {
	case record.Thread:
		s.label = r.Title + either(r.Parent == "", "", "-child")
	case record.Task:
		s.label = r.Title + either(w.labelled[r.Title] == nil, "", "-task") // a later message names both a run and its task
	case record.Run:
		s.label = cmp.Or(lastWord(r.Prompt), "own-turn")
		switch r.Origin {
		case record.OriginWake:
			w.truth.wakes++
			s.label = "wake" + strconv.Itoa(w.truth.wakes)
		case record.OriginRetry:
			w.truth.retries++
			s.label = "retry" + strconv.Itoa(w.truth.retries)
		case record.OriginUndo:
			s.label = w.name(r.Undoes) + "-undo"
		case record.OriginAnswer:
			s.label = w.name(requestID.FindString(r.Prompt)) + "-answer"
		default:
			w.reach(steerQueuedAfterAll, w.labelled[s.label] != nil)
		}
	case record.Subagent:
		s.label = r.Title
	case record.Request:
		s.label = r.Title
		if r.Host != "" {
			s.label = w.hostRequestFor(s).label
		}
		if s.isTrust() {
			w.truth.trusts++
			s.label = "trust" + strconv.Itoa(w.truth.trusts)
			w.reach(trustAsked, true)
		}
	case record.Item:
		s.label = r.Title
		switch r.Kind {
		case record.ItemSteer:
			s.label = lastWord(r.Text)
		case record.ItemNotice, record.ItemPlan:
			s.label = string(r.Kind)
		default:
		}
	}
	if s.label != "" {
		w.labelled[s.label] = s
	}
}

// lastWord is a message less whatever Reeve has put before it.
func lastWord(text string) string { return text[strings.LastIndex(text, " ")+1:] }

// name is a record's label, or else its id.
func (w *world) name(id string) string {
	if s := w.disk.records[id]; s != nil && s.label != "" {
		return s.label
	}
	return id
}

func (s *stored) String() string {
	text := cmp.Or(s.label, s.ID) + " " + string(s.Status)
	if request, ok := s.current.(record.Request); ok && request.Decision != "" {
		text += " " + string(request.Decision)
		if request.Delivered != nil && *request.Delivered {
			text += ", delivered"
		}
	}
	if task := s.asTask; task.Delivery != "" {
		text += ", " + string(task.Delivery)
	}
	if session, _ := s.current.(record.Session); session.Detached {
		text += ", detached"
	}
	if s.asRun.HeldBy != "" {
		text += ", held"
	}
	if s.Cause != "" {
		text += " (" + string(s.Cause) + ")"
	}
	return text
}

// ownerOf returns a record's owner, or nil for a thread or a queued run.
func (w *world) ownerOf(s *stored) *stored {
	switch r := s.current.(type) {
	case record.Session:
		return w.disk.records[r.Thread]
	case record.Task:
		return w.disk.records[r.Thread]
	case record.Run:
		return w.disk.records[r.Session]
	case record.Subagent:
		return w.disk.records[r.Owner]
	case record.Request:
		return w.disk.records[r.Owner]
	case record.Item:
		return w.disk.records[r.Owner]
	}
	return nil
}

// within reports whether a record is the one that has this id, or is beneath it.
func (w *world) within(s *stored, id string) bool {
	if s.Thread == id {
		return true
	}
	for ; s != nil; s = w.ownerOf(s) {
		if s.ID == id {
			return true
		}
	}
	return false
}

// open reports whether a record waits or works. A thread does neither itself.
func (s *stored) open() bool { return s.gone == 0 && s.Thread != "" && !s.IsClosed() }

func (s *stored) is(kind record.Kind) bool { return s.kind == kind }

// isQuestion reports whether a record is a request that blocks nothing.
func (s *stored) isQuestion() bool { return s.is(record.KindRequest) && !s.asRequest.Blocking }

// isTrust reports whether a record is a request that Reeve itself has made, about the project's programs.
func (s *stored) isTrust() bool { return s.asRequest.Kind == record.RequestTrust }

// before returns a record as it was before the latest commit, or nil.
func (w *world) before(s *stored) record.Record { return s.at(w.disk.seq() - 1) }

func (w *world) committedAt() time.Time { return w.disk.log[w.disk.seq()-1].at }

// closedNow reports whether the latest commit closed a record.
func (w *world) closedNow(s *stored) bool {
	before := w.before(s)
	return s.IsClosed() && (before == nil || !before.Head().IsClosed())
}

// wasStarting reports whether a record is a session that was starting before the latest commit.
func (w *world) wasStarting(s *stored) bool {
	return w.before(s) != nil && w.before(s).Head().Status == record.Starting
}

// modeOf returns the mode that applies to a thread.
func (w *world) modeOf(thread string) record.Mode { return w.modeAt(thread, w.disk.seq()) }

func (w *world) modeAt(thread string, seq uint64) record.Mode {
	narrowest := len(record.Modes())
	for ; thread != ""; thread = w.disk.parentOf(thread) {
		s := w.disk.records[thread]
		mode := s.at(seq).(record.Thread).Mode
		narrowest = min(narrowest, slices.Index(record.Modes(), either(isWider(mode, s.capAt(seq)), s.capAt(seq), mode)))
	}
	return record.Modes()[narrowest]
}

// cutOff reports whether a node was closed from outside, and did not come to its own end.
func cutOff(h record.Header) bool {
	ownEnd := h.Cause == "" || h.Cause == record.CauseTurnEnded || h.Cause == record.CauseRateLimit ||
		h.Cause == record.CauseStale && h.Status == record.Completed
	return h.IsClosed() && !ownEnd
}
