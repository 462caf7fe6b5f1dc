package carrier

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// connect joins two ends directly. lose says which of the daemon's messages are dropped.
func connect(serve func(*Stream), lose func(message []byte) bool) (daemon, worker *Mux) {
	daemon = NewMux(Config{Failed: func(error) {}, Publish: func(message []byte) error {
		if lose == nil || !lose(message) {
			worker.Receive(slices.Clone(message))
		}
		return nil
	}})
	worker = NewMux(Config{Failed: func(error) {}, Serve: serve, Publish: func(message []byte) error {
		daemon.Receive(slices.Clone(message))
		return nil
	}})
	return daemon, worker
}

func TestAStreamThatIsNotReadHoldsUpOnlyItsWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		served := make(chan *Stream, 2)
		daemon, _ := connect(func(s *Stream) { served <- s }, nil)
		stuck := daemon.Open()
		<-served
		_ = stuck.SetWriteDeadline(time.Now().Add(time.Hour))
		go func() {
			if n, err := stuck.Write(make([]byte, 2*window)); n != window || !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("it wrote %d bytes: %v", n, err)
			}
		}()
		synctest.Wait()

		sent, other := make([]byte, 10*window+1), daemon.Open()
		rand.Read(sent)
		go func() {
			_, _ = other.Write(sent)
			_ = other.Close()
		}()
		if got, err := io.ReadAll(<-served); err != nil || !bytes.Equal(got, sent) {
			t.Errorf("got %d bytes of %d: %v", len(got), len(sent), err)
		}
		time.Sleep(2 * time.Hour)
	})
}

func TestALostMessageEndsEveryStreamAfterWhatCameBeforeIt(t *testing.T) {
	served := make(chan *Stream, 1)
	daemon, worker := connect(func(s *Stream) { served <- s }, func(message []byte) bool { return bytes.HasSuffix(message, []byte("two")) })
	s := daemon.Open()
	for _, word := range []string{"one", "two", "three"} {
		_, _ = io.WriteString(s, word)
	}
	if got, _ := io.ReadAll(<-served); string(got) != "one" || worker.Err() == nil {
		t.Errorf("got %q, and %v", got, worker.Err())
	}
}

func TestSilenceIsCountedInBeats(t *testing.T) {
	daemon, worker := connect(func(*Stream) {}, func([]byte) bool { return true })
	for beat := range 20 {
		if beat < 10 {
			worker.Ping(0)
		}
		if daemon.Tick(); (daemon.Err() != nil) != (beat >= 14) {
			t.Fatalf("at beat %d: %v", beat, daemon.Err())
		}
	}
}

// FuzzMux gives a daemon that has one stream a worker's frames, numbered in order.
func FuzzMux(f *testing.F) {
	f.Add([]byte{dataFrame, 1, 200, creditFrame, 1, 4, closeFrame, 1, 0, pingFrame, 0, 8, openFrame, 2, 0})
	f.Add(bytes.Repeat([]byte{dataFrame, 1, 255}, 10))
	f.Fuzz(func(t *testing.T, script []byte) {
		daemon := NewMux(Config{Failed: func(error) {}, Publish: func([]byte) error { return nil }})
		s := daemon.Open()
		defer s.Close()
		for number := uint32(1); len(script) >= 3; number, script = number+1, script[3:] {
			frame := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte{script[0]}, number), uint32(script[1]))
			size := int(script[2])
			daemon.Receive(append(frame, bytes.Repeat(script[2:3], max(size, size*size-100))...))
		}
		if s.unread.Len() > window || len(daemon.streams) > 1 {
			t.Errorf("it holds %d bytes, and %d streams", s.unread.Len(), len(daemon.streams))
		}
	})
}
