package process

import "golang.org/x/sys/unix"

const zombieState = 5 // SZOMB

func entryOf(info *unix.KinfoProc) entry {
	pid := int(info.Proc.P_pid)
	leader, _ := unix.Getsid(pid) // -1 if it has just exited, which is nobody's
	return entry{identity{pid, info.Proc.P_starttime.Nano()}, int(info.Eproc.Ppid), leader, info.Proc.P_stat == zombieState}
}

func lookUp(pid int) (entry, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return entry{}, false
	}
	return entryOf(info), true
}

func table() []entry {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // what could be read is all there is to go by
	entries := make([]entry, len(infos))
	for i := range infos {
		entries[i] = entryOf(&infos[i])
	}
	return entries
}

// environment is empty for a process that is another user's, dead, in the middle
// of an exec, or restricted by its code signature, as many of Apple's own programs are.
func environment(pid int) []string {
	procargs, _ := unix.SysctlRaw("kern.procargs2", pid)
	return environmentIn(procargs)
}
