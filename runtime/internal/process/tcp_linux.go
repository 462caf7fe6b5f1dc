package process

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
)

// IsAgentsConnection reports whether a TCP connection to this process was made by one that has a mark
// that ends in suffix, or is beneath one. If its maker has already let go of it, it may have been.
func IsAgentsConnection(local, remote netip.AddrPort, suffix string) bool {
	inode, isHere := socketBetween(remote, local)
	if !isHere {
		// It is from another machine, unless it has been reset, which takes our end out of the table too.
		_, isOpen := socketBetween(local, remote)
		return !isOpen
	}
	holds := func(e entry) bool { return holdsSocket(e.pid, inode) }
	if slices.ContainsFunc(findAgents(suffix), holds) {
		return true
	}
	inode, isHere = socketBetween(remote, local) // it may have been closed during that search
	return !isHere || inode == orphanInode
}

// orphanInode is what the table has for a socket that has been closed.
const orphanInode = "0"

// The columns of /proc/net/tcp.
const (
	localColumn  = 1
	remoteColumn = 2
	inodeColumn  = 9
)

// socketBetween looks for an IPv4 address in both tables, since an IPv6 socket can have one.
func socketBetween(from, to netip.AddrPort) (inode string, found bool) {
	inode, found = findInTable("tcp", inTable(from, false), inTable(to, false))
	if found {
		return inode, true
	}
	return findInTable("tcp6", inTable(from, true), inTable(to, true))
}

// findInTable reads no further than it must, since the kernel takes milliseconds to walk a whole table.
func findInTable(name, local, remote string) (inode string, found bool) {
	table, err := os.Open("/proc/net/" + name)
	if err != nil {
		return "", false // there is no tcp6 without IPv6
	}
	defer table.Close()
	for rows := bufio.NewScanner(table); rows.Scan(); {
		columns := strings.Fields(rows.Text())
		if len(columns) > inodeColumn && columns[localColumn] == local && columns[remoteColumn] == remote {
			return columns[inodeColumn], true
		}
	}
	return "", false
}

// inTable writes an address as the kernel does: in words of the machine's own byte order.
func inTable(address netip.AddrPort, asIPv6 bool) string {
	bytes := address.Addr().Unmap().AsSlice()
	if asIPv6 {
		wide := address.Addr().As16()
		bytes = wide[:]
	}
	var text strings.Builder
	for word := range slices.Chunk(bytes, 4) {
		fmt.Fprintf(&text, "%08X", binary.NativeEndian.Uint32(word))
	}
	return fmt.Sprintf("%s:%04X", &text, address.Port())
}

func findAgents(suffix string) (agents []entry) {
	rows := table()
	var marked []int
	for _, e := range rows {
		if hasMark(e.pid, suffix) {
			agents = append(agents, e)
			marked = append(marked, e.pid)
		}
	}
	unmarked := slices.DeleteFunc(beneath(rows, marked...), func(e entry) bool { return slices.Contains(marked, e.pid) })
	return append(agents, unmarked...)
}

func holdsSocket(pid int, inode string) bool {
	dir := fmt.Sprintf("/proc/%d/fd/", pid)
	descriptors, _ := os.ReadDir(dir) // it may have just ended
	return slices.ContainsFunc(descriptors, func(descriptor os.DirEntry) bool {
		target, _ := os.Readlink(dir + descriptor.Name())
		return target == "socket:["+inode+"]"
	})
}
