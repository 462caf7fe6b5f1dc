package actors

// threadActor supervises a thread's session and its tasks, which therefore survive
// the session. It outlives that to report its death: the proof that its
// processes are gone, and that the next may open.
type threadActor struct{}

func (threadActor) start(*self)        {}
func (threadActor) receive(*self, any) {}
