package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
)

// Landlock's three calls are made directly. The libraries restrict every thread of a running program, which needs cgo.

// The versions of Landlock that add something of use.
const (
	withRefer    = 2 // Linux 5.19
	withTruncate = 3 // Linux 6.2
	withScopes   = 6 // Linux 6.12
	withSockets  = 9
)

const (
	reading     = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	writingFile = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	writing     = writingFile | unix.LANDLOCK_ACCESS_FS_REFER | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM
	makingDevices = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	// reachingSockets is about those that were made outside the confinement, such as a container engine's.
	reachingSockets = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
)

// devices can be written without changing any file.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"}

// landlockVersion is zero if the kernel has none.
func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// CheckNoWrites says why the kernel cannot enforce read-only mode, if it cannot.
func CheckNoWrites() error {
	if landlockVersion() == 0 {
		return errors.New("this kernel has no Landlock, which needs Linux 5.13 with landlock in the boot option lsm")
	}
	return nil
}

// restrict binds this thread. In a sandbox, the mounts have already seen to the files.
func (p Plan) restrict(version int) error {
	if p.Sandbox && version < withSockets {
		return nil
	}
	rules, err := newRuleset(version, p.Sandbox)
	if err != nil {
		return fmt.Errorf("making Landlock's rules: %w", err)
	}
	if p.Sandbox {
		rules.allow("/", unix.LANDLOCK_ACCESS_FS_REFER) // which any ruleset would forbid
	} else {
		p.addRules(rules)
	}
	if rules.err != nil {
		return rules.err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules.descriptor, 0, 0); errno != 0 {
		return fmt.Errorf("applying Landlock's rules: %w", errno)
	}
	return nil
}

func (p Plan) addRules(rules *ruleset) {
	var hidden []string
	for _, path := range p.Hidden {
		hidden = append(hidden, disk.Real(path))
	}
	rules.allowAround("/", hidden)
	rules.allow(process.Self, reading) // it is the demo's program too
	for _, path := range p.Readable {
		path = disk.Real(path)
		if !slices.Contains(hidden, path) {
			rules.allowAround(path, hidden)
		}
	}
	for _, path := range slices.Concat(p.Writable, devices) {
		rules.allowAround(disk.Real(path), hidden)
		rules.allow(path, writing)
	}
}

type ruleset struct {
	descriptor uintptr
	handled    uint64
	err        error // the first
}

func newRuleset(version int, onlySockets bool) (*ruleset, error) {
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: reading | writing | makingDevices | reachingSockets}
	if onlySockets {
		attributes.Handled_access_fs = unix.LANDLOCK_ACCESS_FS_REFER | reachingSockets
	}
	for needed, access := range map[int]uint64{
		withRefer: unix.LANDLOCK_ACCESS_FS_REFER, withTruncate: unix.LANDLOCK_ACCESS_FS_TRUNCATE, withSockets: reachingSockets,
	} {
		if version < needed {
			attributes.Handled_access_fs &^= access
		}
	}
	if version >= withScopes {
		attributes.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	descriptor, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0) //nolint:gosec // the call's own argument
	if errno != 0 {
		return nil, errno
	}
	return &ruleset{descriptor: descriptor, handled: attributes.Handled_access_fs}, nil
}

// allowAround lets all beneath a path be read but what is hidden. A rule covers a whole folder, so this names the siblings of each hidden path.
func (r *ruleset) allowAround(path string, hidden []string) {
	if !slices.ContainsFunc(hidden, func(h string) bool { return h != path && disk.IsWithin(path, h) }) {
		r.allow(path, reading)
		return
	}
	entries, _ := os.ReadDir(path) // what cannot be listed stays unreadable
	for _, entry := range entries {
		// What a link leads to has a rule of its own, or is meant to have none.
		if beneath := filepath.Join(path, entry.Name()); entry.Type() != os.ModeSymlink && !slices.Contains(hidden, beneath) {
			r.allowAround(beneath, hidden)
		}
	}
}

// allow passes over a path that is not there, or out of reach.
func (r *ruleset) allow(path string, access uint64) {
	descriptor, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(descriptor)
	var info unix.Stat_t
	if unix.Fstat(descriptor, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= reading | writingFile
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access & r.handled, Parent_fd: int32(descriptor)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.descriptor, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0) //nolint:gosec // as above
	// EBADFD is for what Landlock never restricts, such as a namespace's file.
	if errno != 0 && errno != unix.EBADFD && r.err == nil {
		r.err = fmt.Errorf("adding Landlock's rule for %s: %w", path, errno)
	}
}
