package exit

import (
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestASecondSignalLeavesAMomentToTidyUp(t *testing.T) {
	for gap, want := range map[time.Duration]time.Duration{0: minCleanup, time.Minute: time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			signals := make(chan os.Signal, 2)
			first, second := endedBy(signals, func() {})
			signals <- os.Interrupt
			time.AfterFunc(gap, func() { signals <- os.Interrupt })
			<-first.Done()
			if waited := time.Since(began); waited != 0 {
				t.Errorf("the first signal took effect after %s", waited)
			}
			<-second.Done()
			if waited := time.Since(began); waited != want {
				t.Errorf("a signal %s after the first took effect after %s, want %s", gap, waited, want)
			}
		})
	}
}
