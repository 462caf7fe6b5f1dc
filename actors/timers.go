package actors

import "time"

// timerName picks one of an actor's timers.
type timerName int

const (
	ownTimer  timerName = iota // a deadline, a silence or a phase
	syncTimer                  // a session's wait for Synced
	shimTimer                  // a session's wait for its shim to attach or to exit, or for its worker
	timerCount
)

type timer struct {
	cancel  func()
	setting int // tells its mail from that of an earlier setting, which may already be on its way
}

type timerFired struct {
	name    timerName
	setting int
	rest    time.Duration // of a grace, still to wait before the mail is due
	mail    any
}

// setTimer has the actor receive mail after a while, in place of whatever that timer was set for.
func (s *self) setTimer(name timerName, after time.Duration, mail any) {
	s.startTimer(after, timerFired{name: name, mail: mail})
}

// setGraceTimer is for time that another process is owed. It runs in two halves, so
// that a pause of the daemon, in which that process was told nothing, uses up only one.
func (s *self) setGraceTimer(name timerName, grace time.Duration, mail any) {
	s.startTimer(grace/2, timerFired{name: name, rest: grace - grace/2, mail: mail})
}

func (s *self) startTimer(after time.Duration, fired timerFired) {
	s.clearTimer(fired.name)
	t := &s.timers[fired.name]
	tree := s.Tree
	pid := s.Self()
	fired.setting = t.setting
	t.cancel = s.config.Clock.AfterFunc(after, func() { tree.post(pid, fired) })
}

func (s *self) clearTimer(name timerName) {
	t := &s.timers[name]
	if t.cancel != nil {
		t.cancel()
	}
	*t = timer{setting: t.setting + 1}
}

func (s *self) onTimer(fired timerFired) {
	switch {
	case fired.setting != s.timers[fired.name].setting:
	case fired.rest > 0:
		s.setTimer(fired.name, fired.rest, fired.mail)
	default:
		s.behaviour.receive(s, fired.mail)
	}
}
