//go:build linux

package bench

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/tty"
)

// BenchmarkInbox times from a key to the changed screen of an emulated terminal, with many threads and with few.
// Half of the keys move the selection, and half type a filter, which looks at every thread.
func BenchmarkInbox(b *testing.B) {
	type subject struct {
		*tty.Screen
		move, filter samples
	}
	var both [2]subject
	for i, threads := range []int{scaled(2000), 20} {
		d := rig.Start(b)
		for n := range threads {
			rig.Must(d.CreateThread(d.Context(), record.CreateThread{Cwd: d.Home, Title: fmt.Sprint("task-", n)}))
		}
		both[i].Screen = tty.Open(d, "inbox")
		both[i].Shows(fmt.Sprint(threads, " threads"), "▸")
	}
	selection := regexp.MustCompile(`▸ +task-\d+ `)
	for b.Loop() {
		for i := range 2 * scaled(20) {
			s := &both[i%2]
			for _, key := range "jjGkg" {
				before := selection.FindString(s.Text())
				s.move.time(func() {
					s.Types(string(key))
					s.Await("another selection", func(screen string) bool {
						now := selection.FindString(screen)
						return now != "" && now != before
					})
				})
			}
			s.Types("/")
			for typed := 1; typed <= len("task-"); typed++ {
				s.filter.time(func() {
					s.Types("task-"[typed-1 : typed])
					s.Shows(" / " + "task-"[:typed])
				})
			}
			s.Types("\x15\r")
			s.Await("the filter to close", func(screen string) bool { return strings.Contains(screen, "Enter open") })
		}
	}
	many, few := both[0], both[1]
	report(b, map[string]float64{
		"move-ms": many.move.median() / 1000, "move-p99-ms": many.move.percentile(99) / 1000, "few-move-ms": few.move.median() / 1000,
		"filter-ms": many.filter.median() / 1000, "filter-p99-ms": many.filter.percentile(99) / 1000, "few-filter-ms": few.filter.median() / 1000,
	})
}
