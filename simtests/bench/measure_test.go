//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// scaled gives a short run, which only shows that a benchmark works, a hundredth of a size.
func scaled(size int) int {
	if testing.Short() {
		return max(size/100, 2)
	}
	return size
}

// samples are the measurements of one thing.
type samples []float64

func (s samples) percentile(p int) float64 { return slices.Sorted(slices.Values(s))[(len(s)-1)*p/100] }
func (s samples) median() float64          { return s.percentile(50) }

// time adds how many microseconds something takes.
func (s *samples) time(do func()) {
	began := time.Now()
	do()
	*s = append(*s, microseconds(time.Since(began)))
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

// report replaces a benchmark's time with figures, by unit.
func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}

// mebibytes reads a field of a process's memory, such as Rss or Pss.
func mebibytes(pid int, field string) float64 { return kibibytes(pid, "smaps_rollup", field) / 1024 }

// peakBytes is the highest RSS that a process has had.
func peakBytes(pid int) float64 { return kibibytes(pid, "status", "VmHWM") * 1024 }

func kibibytes(pid int, file, field string) (size float64) {
	_, rest, _ := strings.Cut(string(rig.Must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file)))), "\n"+field+":")
	rig.Must(fmt.Sscan(rest, &size))
	return size
}

// bareStore is bbolt with one bucket, on the same disk as the daemon's data.
type bareStore struct{ db *bolt.DB }

func openBareStore(b *testing.B) bareStore {
	db := rig.Must(bolt.Open(filepath.Join(b.TempDir(), "bare.db"), 0o600, &bolt.Options{InitialMmapSize: 1 << 30}))
	b.Cleanup(func() { _ = db.Close() })
	return bareStore{db}
}

// commit puts values under their places in the list, in one transaction.
func (s bareStore) commit(count int, value func(i int) []byte) {
	rig.Must(0, s.db.Update(func(tx *bolt.Tx) error {
		bucket := rig.Must(tx.CreateBucketIfNotExists([]byte("records")))
		for i := range count {
			rig.Must(0, bucket.Put([]byte{byte(i >> 16), byte(i >> 8), byte(i)}, value(i)))
		}
		return nil
	}))
}
