package confine

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
)

// The descriptors that a sandbox is started with, in this order.
const (
	doorsFD = 3 + iota
	selfFD  // this program, which may be hidden there, or gone from the disk
)

// Wrap returns the launch that runs a command under the plan. The command's first word is the path of its program.
func (p Plan) Wrap(command []string) (Launch, error) { return p.wrap(command, landlockVersion()) }

func (p Plan) wrap(command []string, landlock int) (Launch, error) {
	p.Readable = slices.DeleteFunc(slices.Clone(p.Readable), p.isPlanted)
	inner := []string{innerArgument, "-landlock=" + strconv.Itoa(landlock)}
	if !p.Sandbox {
		inner = slices.Concat(inner, flagsOf("hidden", p.Hidden), flagsOf("readable", p.Readable), flagsOf("writable", p.Writable))
		return Launch{Command: slices.Concat([]string{process.Self}, inner, []string{"--"}, command)}, CheckNoWrites()
	}
	if p.Bubblewrap == "" {
		return Launch{}, errNoBubblewrap
	}
	mounts, err := p.mounts(p.Bubblewrap)
	if err != nil {
		return Launch{}, err
	}
	inner = slices.Concat(inner, flagsOf("door", append([]string{ProxyAddress}, p.Ports...)))
	return withDoors(slices.Concat(
		[]string{p.Bubblewrap}, isolation, mounts, []string{"--chdir", p.Dir, "--", fmt.Sprint("/proc/self/fd/", selfFD)}, inner, []string{"--"}, command))
}

// isPlanted reports whether a path leads to something hidden by a link in the directory, where an agent may have put it.
func (p Plan) isPlanted(path string) bool {
	dir, target := disk.Real(p.Dir), disk.Real(path)
	if target == path || disk.IsWithin(dir, target) {
		return false
	}
	for parent := filepath.Dir(path); parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		if disk.IsWithin(dir, disk.Real(parent)) {
			return slices.ContainsFunc(p.Hidden, func(hidden string) bool { return disk.IsWithin(disk.Real(hidden), target) })
		}
	}
	return false
}

func flagsOf(name string, values []string) (flags []string) {
	for _, value := range values {
		flags = append(flags, "-"+name+"="+value)
	}
	return flags
}

func withDoors(command []string) (Launch, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return Launch{}, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "doors"), os.NewFile(uintptr(pair[1]), "doors")
	defer ours.Close()
	self, selfErr := os.Open(process.Self)
	doors, doorsErr := net.FileConn(ours)
	if err := errors.Join(selfErr, doorsErr); err != nil {
		return Launch{}, err
	}
	return Launch{Command: command, Files: []*os.File{theirs, self}, Monitored: true, doors: doors.(*net.UnixConn)}, nil
}

// lastDoor follows the others.
const lastDoor = "."

// maxAddress is the size of a door's, in bytes.
const maxAddress = 256

// Doors waits for a sandbox to open its doors, or to fail.
func (l Launch) Doors() (doors []Door) {
	if l.doors == nil {
		return nil
	}
	defer l.doors.Close()
	address := make([]byte, maxAddress)
	rights := make([]byte, unix.CmsgSpace(4))
	for {
		size, rightsSize, _, _, err := l.doors.ReadMsgUnix(address, rights)
		if err != nil || string(address[:size]) == lastDoor {
			return doors
		}
		if listener, err := listenerIn(rights[:rightsSize]); err == nil {
			doors = append(doors, Door{Listener: listener, Address: string(address[:size])})
		}
	}
}

func listenerIn(rights []byte) (net.Listener, error) {
	header, data, _, err := unix.ParseOneSocketControlMessage(rights)
	if err != nil {
		return nil, err
	}
	descriptors, err := unix.ParseUnixRights(&unix.SocketControlMessage{Header: header, Data: data})
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptors[0]), "door")
	defer file.Close()
	return net.FileListener(file)
}
