package process

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	// attributeJobList is PROC_THREAD_ATTRIBUTE_JOB_LIST, of Windows 10, which package windows lacks.
	attributeJobList = 0x0002000d
	// killedStatus is the exit status of whatever is in a job when it is killed, as a shell would report SIGKILL.
	killedStatus = 137
)

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type accounting struct {
	_               [4]int64
	_, _            uint32
	activeProcesses uint32
	_               uint32
}

// job is a tree in a job object, which every descendant joins and none may leave.
// The daemon has the only handle, and the system kills the job when that closes.
type job struct {
	spec             Spec
	handle, provider windows.Handle
	stdio            [3]windows.Handle // the provider's ends, until it has them
	lockFile         *os.File
	locked           bool
}

func newJob(spec Spec) (_ *job, err error) {
	j := &job{spec: spec}
	j.lockFile, err = os.OpenFile(spec.LockFile, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	j.handle, err = windows.CreateJobObject(nil, nil)
	if err == nil {
		var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
		// Without the second, a process that crashes would wait behind a dialog.
		limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
		err = withAddress(&limits, func(address uintptr, size uint32) error {
			_, err := windows.SetInformationJobObject(j.handle, windows.JobObjectExtendedLimitInformation, address, size)
			return err
		})
	}
	if err != nil {
		j.close()
		return nil, fmt.Errorf("making a job object: %w", err)
	}
	return j, nil
}

// withAddress is for calls that take a pointer as a number, which would go stale if the stack moved.
func withAddress[T any](value *T, call func(address uintptr, size uint32) error) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(value)
	return call(uintptr(unsafe.Pointer(value)), uint32(unsafe.Sizeof(*value))) //nolint:gosec // it is pinned
}

func (j *job) lockedByte() *windows.Overlapped {
	offset := lockOffset(j.spec.LockName)
	return &windows.Overlapped{Offset: uint32(offset), OffsetHigh: uint32(offset >> 32)}
}

// tryLock takes a lock that belongs to the handle, so two jobs of one daemon exclude each other.
func (j *job) tryLock() (isBusy bool, _ error) {
	const now = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(j.lockFile.Fd()), now, 0, 1, 0, j.lockedByte())
	j.locked = err == nil
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION), err
}

// start creates the provider within the job. Were it assigned afterwards, even
// while suspended, a daemon that died in between would leave it behind.
func (j *job) start() (pid int, err error) {
	// Held here too, the pipes would stay open after the provider had closed them.
	defer j.closeStdio()
	c, err := newCommand(j.spec)
	if err != nil {
		return 0, err
	}
	attributes, err := windows.NewProcThreadAttributeList(2)
	if err != nil {
		return 0, err
	}
	defer attributes.Delete()
	// It inherits only the handles that are listed, and so none of another provider's.
	for attribute, handles := range map[uintptr][]windows.Handle{
		windows.PROC_THREAD_ATTRIBUTE_HANDLE_LIST: j.stdio[:],
		attributeJobList: {j.handle},
	} {
		size := uintptr(len(handles)) * unsafe.Sizeof(handles[0])
		if err := attributes.Update(attribute, unsafe.Pointer(&handles[0]), size); err != nil { //nolint:gosec // the list keeps the pointer alive
			return 0, err
		}
	}
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	startup.Cb = uint32(unsafe.Sizeof(startup))
	startup.Flags = windows.STARTF_USESTDHANDLES
	startup.StdInput = j.stdio[0]
	startup.StdOutput = j.stdio[1]
	startup.StdErr = j.stdio[2]

	// On a hidden console of its own, it is spared the Ctrl-C that is meant for the daemon.
	const flags = windows.CREATE_NO_WINDOW | windows.CREATE_UNICODE_ENVIRONMENT | windows.EXTENDED_STARTUPINFO_PRESENT
	var created windows.ProcessInformation
	if err := windows.CreateProcess(c.program, c.line, nil, nil, true, flags, c.environment, c.dir, &startup.StartupInfo, &created); err != nil {
		return 0, fmt.Errorf("%s: %w", j.spec.Command[0], err)
	}
	closeHandles(&created.Thread)
	j.provider = created.Process
	return int(created.ProcessId), nil
}

func (j *job) wait(exited func(how string)) {
	var code uint32
	_, err := windows.WaitForSingleObject(j.provider, windows.INFINITE)
	err = errors.Join(err, windows.GetExitCodeProcess(j.provider, &code))
	closeHandles(&j.provider) // the job counts a dead process while there is a handle to it
	switch {
	case err != nil:
		exited("could not be waited for: " + err.Error())
	case code > 0xffff: // the code of an exception, which is known in hexadecimal
		exited(fmt.Sprintf("exited with status %#x", code))
	default:
		exited(fmt.Sprintf("exited with status %d", code))
	}
	// A job can announce that it is empty, but Windows does not promise to deliver that.
	for j.isActive() {
		time.Sleep(sweepInterval)
	}
}

// isActive is false too if there is no telling, and then closing the job kills what is left.
func (j *job) isActive() bool {
	var counts accounting
	err := withAddress(&counts, func(address uintptr, size uint32) error {
		return windows.QueryInformationJobObject(j.handle, windows.JobObjectBasicAccountingInformation, address, size, nil)
	})
	return err == nil && counts.activeProcesses > 0
}

// Windows has no SIGTERM. The end of its input, which Close brings, is what asks the provider.
func (*job) ask() {}

func (j *job) kill() { _ = windows.TerminateJobObject(j.handle, killedStatus) } // the next sweep tries again

func (j *job) closeStdio() { closeHandles(&j.stdio[0], &j.stdio[1], &j.stdio[2]) }

func (j *job) close() {
	j.closeStdio()
	closeHandles(&j.handle)
	if j.locked {
		// Left to the closing of the file, the release may come late.
		_ = windows.UnlockFileEx(windows.Handle(j.lockFile.Fd()), 0, 1, 0, j.lockedByte())
	}
	closeAll(j.lockFile)
}
