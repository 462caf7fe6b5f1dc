package fleet

// Site is a directory on some machine.
type Site struct{ Worker, Dir string }

// DirOn gives "" for another machine.
func (s Site) DirOn(worker string) string {
	if s.Worker != worker {
		return ""
	}
	return s.Dir
}
