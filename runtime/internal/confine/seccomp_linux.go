package confine

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file stands in for what an older Landlock lacks. A read-only mount does not keep a process from a unix socket,
// and some, such as D-Bus's, would run any command for it. So there, it can open none at all.

// Where a filter finds the parts of a call. Both architectures are little-endian.
const (
	numberOffset       = 0
	architectureOffset = 4
	domainOffset       = 16
	typeOffset         = 24

	socketTypeMask = 0xf
	// x32Numbers are another way to make every call, on amd64.
	x32Numbers = 0x4000_0000
)

var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

func filterSyscalls(landlock int, inSandbox bool) error {
	if landlock >= withSockets {
		return nil
	}
	architecture, isKnown := architectures[runtime.GOARCH]
	if !isKnown {
		return fmt.Errorf("it cannot be kept from unix sockets on %s", runtime.GOARCH)
	}
	var (
		allow  = unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
		refuse = unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)}
	)
	filter := []unix.SockFilter{
		load(architectureOffset), skipIf(architecture, 1), refuse,
		load(numberOffset), {Code: unix.BPF_JMP | unix.BPF_JGE, K: x32Numbers, Jf: 1}, refuse,
		skipUnless(unix.SYS_IO_URING_SETUP, 1), refuse, // a ring opens sockets without a call
		skipUnless(unix.SYS_SOCKET, 4), load(domainOffset), skipIf(unix.AF_UNIX, 1), allow, refuse,
		// Either of a pair for datagrams can still send to any socket.
		skipUnless(unix.SYS_SOCKETPAIR, 6), load(typeOffset), {Code: unix.BPF_ALU | unix.BPF_AND, K: socketTypeMask},
		skipIf(unix.SOCK_STREAM, 2), skipIf(unix.SOCK_SEQPACKET, 1), refuse, allow,
	}
	if landlock < withTruncate && !inSandbox {
		filter = append(filter, skipUnless(unix.SYS_TRUNCATE, 1), refuse)
	}
	filter = append(filter, allow)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 { //nolint:gosec // the call's own argument
		return fmt.Errorf("keeping it from unix sockets: %w", errno)
	}
	return nil
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func skipIf(value uint32, steps uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: value, Jt: steps}
}

func skipUnless(value uint32, steps uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: value, Jf: steps}
}
