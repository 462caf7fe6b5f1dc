package runtime

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAPortThatIsAboutToBeFreeIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held := must(listen(t.Context(), "127.0.0.1:0"))
		time.AfterFunc(portWait*3/2, func() { _ = held.Close() })
		if _, err := listen(t.Context(), held.Addr().String()); !isInUse(err) {
			t.Fatalf("a port that stays in use gave %v", err)
		}
		must(0, must(listen(t.Context(), held.Addr().String())).Close())
	})
}
