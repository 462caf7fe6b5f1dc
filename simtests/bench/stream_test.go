//go:build linux

package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

const (
	chunks    = 20_000
	chunkSize = 100
)

var script = fmt.Sprintf("stream %d %d", chunks, chunkSize)

// BenchmarkStream sends chunks from the stub to a client: through the daemon and its store,
// through the peer, and through a bare pipe. The last two readers only count lines.
func BenchmarkStream(b *testing.B) {
	d := rig.Start(b)
	thread, relay, pipe := d.Thread(), newPeer(b).start().open("stream"), startBarePipe(b)
	d.Finish(thread, "say warm")
	var reeve, peer, bare, lost samples
	for b.Loop() {
		reeve = append(reeve, chunks/stream(d, thread).Seconds())
		got, took := relay.stream()
		peer = append(peer, float64(got)/took.Seconds())
		lost = append(lost, 100*float64(chunks-got)/chunks)
		bare = append(bare, chunks/pipe.stream().Seconds())
	}
	report(b, map[string]float64{
		"chunks/s": reeve.median(), "peer-chunks/s": peer.median(), "peer-%lost": lost.median(), "pipe-chunks/s": bare.median(),
		"x-peer": reeve.median() / peer.median(), "of-pipe": reeve.median() / bare.median(),
	})
}

func (s *peerSession) stream() (got int, took time.Duration) {
	began := time.Now()
	s.prompt(script+"; say end", func(message []byte) bool {
		if bytes.Contains(message, []byte("xxxx")) {
			got++
			return true
		}
		return !bytes.Contains(message, []byte(`"end"`))
	})
	return got, time.Since(began)
}

func TestStreamLosesNothing(t *testing.T) {
	d := rig.Start(t)
	stream(d, d.Thread())
}

// follow times a prompt until a client has had enough of the reply's text.
func follow(d *rig.Daemon, thread, prompt string, each func(text string) (more bool)) time.Duration {
	var began time.Time
	for event, err := range d.Follow(d.Context(), thread, "") {
		d.Check(err)
		if event.Type == record.EventLive {
			began = time.Now()
			d.Prompt(thread, prompt)
		}
		for _, piece := range event.Change.Text {
			if !each(piece.Text) {
				return time.Since(began)
			}
		}
	}
	d.T.Fatal("the reply never came")
	return 0
}

// stream checks every byte.
func stream(d *rig.Daemon, thread string) time.Duration {
	var got strings.Builder
	took := follow(d, thread, script, func(text string) bool {
		got.WriteString(text)
		return got.Len() < chunks*chunkSize
	})
	var want strings.Builder
	for i := range chunks {
		want.WriteString(stub.Chunk(i, chunkSize))
	}
	if got.String() != want.String() {
		d.T.Fatalf("the client got %d bytes that are not the %d sent", got.Len(), want.Len())
	}
	return took
}

type barePipe struct {
	in  io.Writer
	out *bufio.Reader
}

func startBarePipe(b *testing.B) barePipe {
	cmd := exec.CommandContext(b.Context(), rig.Must(os.Executable()), stub.Argument)
	cmd.Env = []string{}
	pipe := barePipe{rig.Must(cmd.StdinPipe()), bufio.NewReaderSize(rig.Must(cmd.StdoutPipe()), 64<<10)}
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = cmd.Wait() }) // it was killed
	return pipe
}

func (p barePipe) stream() time.Duration {
	began := time.Now()
	rig.Must(fmt.Fprintf(p.in, `{"id":1,"method":"session/prompt","params":{"prompt":[{"text":%q}]}}`+"\n", script))
	for range chunks + 1 {
		rig.Must(p.out.ReadSlice('\n'))
	}
	return time.Since(began)
}
