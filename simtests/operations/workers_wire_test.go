//go:build live && linux

package operations

import (
	"os"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// This file carries IP packets between two tun devices, badly on request. It stands in for netem,
// which some kernels lack. The TCP at each end is the kernel's own, and is told nothing.

const maxPacket = 1500

// wire goes up from a worker to the daemon, and down.
type wire struct{ up, down lane }

// lane is one direction.
type lane struct {
	trouble          atomic.Pointer[trouble]
	dropped, delayed atomic.Int64
}

type trouble struct {
	lossPercent int
	// Each packet is held for between this and twice as long, so some overtake others.
	delay time.Duration
}

var (
	sound   = &trouble{}
	severed = &trouble{lossPercent: 100}
)

// newWire makes two devices of these names, which last as long as the test.
func newWire(t *testing.T, daemonsEnd, farEnd string) *wire {
	w, near, far := &wire{}, openTun(t, daemonsEnd), openTun(t, farEnd)
	w.set(sound, sound)
	go w.up.carry(far, near)
	go w.down.carry(near, far)
	return w
}

func (w *wire) set(up, down *trouble) {
	w.up.trouble.Store(up)
	w.down.trouble.Store(down)
}

func openTun(t *testing.T, name string) *os.File {
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err == nil {
		request := rig.Must(unix.NewIfreq(name))
		request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
		err = unix.IoctlIfreq(fd, unix.TUNSETIFF, request)
	}
	if err != nil {
		t.Fatalf("this test needs /dev/net/tun: %v", err)
	}
	device := os.NewFile(uintptr(fd), name)
	t.Cleanup(func() { _ = device.Close() })
	return device
}

// carry returns when its device is closed. A packet that cannot be written is lost, as on any network.
func (l *lane) carry(from, to *os.File) {
	for {
		packet := make([]byte, maxPacket)
		size, err := from.Read(packet)
		if err != nil {
			return
		}
		deliver := func() { _, _ = to.Write(packet[:size]) }
		switch now := l.trouble.Load(); {
		case packet[0]>>4 != 4: // IPv6's own chatter would count as traffic
		case below(100) < now.lossPercent:
			l.dropped.Add(1)
		case now.delay > 0:
			l.delayed.Add(1)
			time.AfterFunc(now.delay+below(now.delay), deliver)
		default:
			deliver()
		}
	}
}
