//go:build live && linux

package operations

import (
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const (
	// heapSlack is for the error of sampling, and for what stays at its high-water mark: maps,
	// slices and Go's records of goroutines. Goroutines and descriptors have none.
	heapSlack = 768 << 10
	// bbolt keeps an entry in a map for each page of 4 KiB that it has written or freed, which may take 64 bytes.
	storeBytesPerFreelistByte = 64
	freelistSlack             = 256 << 10 // for the error of sampling
	// sampleBytes is how much is allocated between two samples of the heap's profile.
	sampleBytes = 16 << 10
)

type levels struct {
	goroutines, descriptors, heap int
	freelist, store               int            // bbolt's part of the heap, which heap leaves out, and the size of its file
	holders                       map[string]int // the heap, by where it was allocated
}

func (l levels) String() string {
	return fmt.Sprintf("%d goroutines, %d descriptors, %d KiB of heap, and %d KiB of freelist for a store of %d MiB",
		l.goroutines, l.descriptors, l.heap>>10, l.freelist>>10, l.store>>20)
}

// growth names the places that have added most to the heap.
func (l levels) growth(start levels) string {
	added := func(place string) int { return l.holders[place] - start.holders[place] }
	places := slices.SortedFunc(maps.Keys(l.holders), func(a, b string) int { return added(b) - added(a) })
	var list strings.Builder
	for _, place := range places[:min(len(places), 12)] {
		fmt.Fprintf(&list, "%+5d KiB %s\n", added(place)>>10, place)
	}
	return list.String()
}

func (l levels) above(start levels) (what []string) {
	if l.goroutines > start.goroutines {
		what = append(what, "goroutines")
	}
	if l.descriptors > start.descriptors {
		what = append(what, "descriptors")
	}
	if l.heap > start.heap+heapSlack {
		what = append(what, "heap")
	}
	if l.freelist > l.store/storeBytesPerFreelistByte+freelistSlack {
		what = append(what, "freelist")
	}
	return what
}

func profile(d *rig.Daemon, query string) string {
	request := rig.Must(http.NewRequestWithContext(d.Context(), http.MethodGet, d.URL+"/v1/debug/pprof/"+query, nil))
	request.Header.Set("Authorization", "Bearer "+d.Token)
	request.Header.Set("Accept-Encoding", "identity") // a compressor would be in the heap
	reply, err := http.DefaultClient.Do(request)
	d.Check(err)
	defer reply.Body.Close()
	body := string(rig.Must(io.ReadAll(reply.Body)))
	if reply.StatusCode != http.StatusOK {
		d.T.Fatal(body)
	}
	return body
}

// restingLevels takes the lowest of several counts, since an audit or a closing connection may be in any one.
func restingLevels(d *rig.Daemon) levels {
	d.Close()
	lowest := levels{goroutines: math.MaxInt, descriptors: math.MaxInt}
	for range 10 {
		var goroutines int // a scrape starts a varying number of its own
		rig.Must(fmt.Sscanf(profile(d, "goroutine?debug=1&gc=true"), "goroutine profile: total %d", &goroutines))
		lowest.goroutines = min(lowest.goroutines, goroutines)
		lowest.descriptors = min(lowest.descriptors, int(d.Metric("process_open_fds")))
	}
	lowest.store, lowest.holders = int(d.Metric("reeve_store_bytes")), heapInUse(profile(d, "heap?debug=1&gc=true"))
	for place, size := range lowest.holders {
		if strings.Contains(place, "freelist.") {
			lowest.freelist += size
		} else {
			lowest.heap += size
		}
	}
	return lowest
}

var frameName = regexp.MustCompile(`#\t0x\w+\t([^\s\[+]+)`)

// heapInUse leaves out protoactor's registry. Each of its 32,768 maps takes 288 bytes when an
// actor's id first falls in it, so it creeps up by 9 MiB, which would hide a leak if it were slack.
func heapInUse(profile string) (holders map[string]int) {
	holders = map[string]int{}
	_, samples, _ := strings.Cut(profile, "\n")
	for entry := range strings.SplitSeq(samples, "\n\n") {
		var objects, bytes float64
		_, _ = fmt.Sscanf(entry, "%f: %f [", &objects, &bytes) // the last entry is not a sample
		if objects > 0 && !strings.Contains(entry, "ConcurrentMap.SetIfAbsent") {
			size := int(bytes / (1 - math.Exp(-bytes/objects/sampleBytes))) // the chance that one was sampled
			var callers []string
			for _, frame := range frameName.FindAllStringSubmatch(entry, 4) {
				callers = append(callers, path.Base(frame[1]))
			}
			holders[strings.Join(callers, " < ")] += size
		}
	}
	return holders
}

func expectReturnTo(d *rig.Daemon, start levels) {
	d.T.Helper()
	now := restingLevels(d)
	for deadline := time.Now().Add(rig.Patience); len(now.above(start)) > 0; now = restingLevels(d) {
		if time.Now().After(deadline) {
			d.T.Fatalf("the levels were %v, and stay at %v\n%s%s", start, now, now.growth(start), profile(d, "goroutine?debug=1"))
		}
	}
	d.T.Logf("the levels were %v, and are %v\n%s", start, now, now.growth(start))
}

func TestTheLevelsShowOneStreamAndOneLargeRequest(t *testing.T) {
	d := newDaemon(t)
	d.Serve()
	thread := d.Thread()
	d.Finish(thread, "many 1")
	rig.Must(d.Stop(d.Context(), thread))
	d.AwaitMetric(`reeve_actors{kind="thread"}`, 0)
	start := restingLevels(d)

	ctx := d.Context()
	for _, err := range d.Follow(ctx, "", "") {
		d.Check(err)
		d.Prompt(thread, "ask "+strings.Repeat("x", 2*heapSlack))
		d.Asked(thread)
		d.AwaitMetric("reeve_stream_clients", 1)
		if above := restingLevels(d).above(start); len(above) != 3 {
			t.Errorf("only %v rose", above)
		}
		break
	}
	rig.Must(d.Stop(ctx, thread))
	expectReturnTo(d, start)
}
