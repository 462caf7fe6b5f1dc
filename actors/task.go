package actors

// taskActor is the lifetime of a delegated task, and keeps its deadline. The child's
// own thread is not beneath it, since a person's run there must survive the task.
type taskActor struct{ deadline }
