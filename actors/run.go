package actors

// runActor owns one turn's output and its deadline.
type runActor struct {
	owner
	deadline
}

func (r runActor) start(s *self) {
	r.owner.start(s)
	r.deadline.start(s)
}

func (r runActor) receive(s *self, mail any) {
	r.owner.receive(s, mail)
	r.deadline.receive(s, mail)
}
