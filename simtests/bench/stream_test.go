package bench

import (
	"bufio"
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

func TestMain(m *testing.M) { rig.Main(m) }

const (
	chunks    = 20_000
	chunkSize = 100
)

var script = fmt.Sprintf("stream %d %d", chunks, chunkSize)

// BenchmarkStream sends chunks from the stub through the daemon and its store to
// a client, and the same chunks through a bare pipe to a reader that only counts lines.
func BenchmarkStream(b *testing.B) {
	d := rig.Start(b)
	thread, pipe := d.Thread(), startBarePipe(b)
	d.Finish(thread, "say warm")
	var throughReeve, throughPipe time.Duration
	for b.Loop() {
		throughReeve += stream(d, thread)
		throughPipe += pipe.stream()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.N*chunks)/throughReeve.Seconds(), "chunks/s")
	b.ReportMetric(float64(b.N*chunks)/throughPipe.Seconds(), "pipe-chunks/s")
	b.ReportMetric(throughPipe.Seconds()/throughReeve.Seconds(), "of-pipe")
}

func TestStreamLosesNothing(t *testing.T) {
	d := rig.Start(t)
	stream(d, d.Thread())
}

// stream times one run from its prompt to the client's seeing it end, and checks every byte.
func stream(d *rig.Daemon, thread string) (took time.Duration) {
	var (
		got   strings.Builder
		began time.Time
	)
	for event, err := range d.Follow(d.Context(), thread, "") {
		d.Check(err)
		if event.Type == record.EventLive {
			began = time.Now()
			d.Prompt(thread, script)
		}
		for _, piece := range event.Change.Text {
			got.WriteString(piece.Text)
		}
		if runs := event.Change.Runs; event.Type == record.EventChange && len(runs) > 0 && runs[0].IsClosed() {
			took = time.Since(began)
			break
		}
	}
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
