package process

import (
	"crypto/rand"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// pipeSize is how many bytes a pipe holds, as on Linux.
const pipeSize = 64 << 10

var peekNamedPipe = windows.NewLazySystemDLL("kernel32.dll").NewProc("PeekNamedPipe")

// newPipe makes a named pipe, since only that kind can be overlapped at our end,
// which a deadline needs, and ordinary at the provider's.
func newPipe(direction, theirAccess uint32) (ours *os.File, theirs windows.Handle, err error) {
	name := `\\.\pipe\reeve-` + rand.Text()
	wideName := windows.StringToUTF16Ptr(name)
	// With one instance, a stranger who connects first makes this fail, and hears nothing.
	server, err := windows.CreateNamedPipe(wideName, direction|windows.FILE_FLAG_OVERLAPPED|windows.FILE_FLAG_FIRST_PIPE_INSTANCE,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, 1, pipeSize, pipeSize, 0, nil)
	if err != nil {
		return nil, 0, fmt.Errorf("making a pipe: %w", err)
	}
	inheritable := windows.SecurityAttributes{InheritHandle: 1}
	inheritable.Length = uint32(unsafe.Sizeof(inheritable))
	theirs, err = windows.CreateFile(wideName, theirAccess, 0, &inheritable, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		closeHandles(&server)
		return nil, 0, fmt.Errorf("connecting a pipe: %w", err)
	}
	return os.NewFile(uintptr(server), name), theirs, nil
}

// writeAndNote writes all of data, and then calls note under the lock. A write here cannot
// be told not to wait, so the lock cannot cover it, and a quick reply can come before the note.
func writeAndNote(pipe *os.File, data []byte, lock sync.Locker, note func()) error {
	if _, err := pipe.Write(data); err != nil {
		return err
	}
	lock.Lock()
	defer lock.Unlock()
	note()
	return nil
}

// A pipe's size is fixed when it is made.
func widenPipe(uintptr) {}

// pipeHolds returns 0 once the pipe is empty and has no writer, which is when the call fails.
func pipeHolds(handle uintptr) int64 {
	var held uint32
	_, _, _ = peekNamedPipe.Call(handle, 0, 0, 0, uintptr(unsafe.Pointer(&held)), 0) //nolint:gosec // the call's out parameter
	return int64(held)
}

// closeHandles closes those that are open, and zeroes them.
func closeHandles(handles ...*windows.Handle) {
	for _, handle := range handles {
		if *handle != 0 {
			_ = windows.CloseHandle(*handle)
			*handle = 0
		}
	}
}
