//go:build linux

package bench

import (
	"bufio"
	"compress/gzip"
	"net/http"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// turn has five commands, a tool result of 900 KiB, and a reply.
const turn = "log 120; log 120; log 120; log 120; log 120; log 921600; say All of the tests pass, so the change is ready for review."

// BenchmarkWire gives the gzipped size of a ten-turn thread's snapshot, and of one more turn on the same stream.
func BenchmarkWire(b *testing.B) {
	d := rig.Start(b, `heartbeat = "1h"`)
	var snapshots, turns samples
	for b.Loop() {
		snapshot, live := wireBytes(d)
		snapshots = append(snapshots, float64(snapshot)/1024)
		turns = append(turns, float64(live)/1024)
	}
	report(b, map[string]float64{"snapshot-KiB": snapshots.median(), "turn-KiB": turns.median()})
}

// countedBytes gives one byte at a time, so that it has counted no more than gzip has used.
type countedBytes struct {
	*bufio.Reader
	count int
}

func (c *countedBytes) ReadByte() (byte, error) {
	c.count++
	return c.Reader.ReadByte()
}

func (c *countedBytes) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += n
	return n, err
}

func wireBytes(d *rig.Daemon) (snapshot, live int) {
	thread := d.Thread()
	for range 10 {
		d.Finish(thread, turn)
	}
	request := rig.Must(http.NewRequestWithContext(d.Context(), http.MethodGet, d.URL+"/v1/events?thread="+thread, nil))
	request.Header.Set("Authorization", "Bearer "+d.Token)
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := http.DefaultClient.Do(request)
	d.Check(err)
	defer response.Body.Close()
	wire := &countedBytes{Reader: bufio.NewReader(response.Body)}
	lines := bufio.NewReader(rig.Must(gzip.NewReader(wire)))
	readTo := func(text string) int {
		for {
			if strings.Contains(rig.Must(lines.ReadString('\n')), text) {
				return wire.count
			}
		}
	}
	snapshot = readTo("event: live")
	d.Prompt(thread, turn)
	return snapshot, readTo(`"result":`) - snapshot
}
