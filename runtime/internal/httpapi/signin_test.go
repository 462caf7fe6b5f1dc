package httpapi

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestCodesAreBoundedInLifeAndNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c codes
		signsIn := func(code string) bool {
			_, valid := c.redeem(code)
			return valid
		}
		early, late := c.issue(), c.issue()
		time.Sleep(codeLife - time.Second)
		if !signsIn(early.Code) {
			t.Error("a code was refused within its life")
		}
		time.Sleep(time.Second)
		if signsIn(late.Code) {
			t.Error("a code was accepted after its life")
		}

		displaced, kept := c.issue(), c.issue()
		for range maxCodes - 1 {
			c.issue()
		}
		if signsIn(displaced.Code) || !signsIn(kept.Code) {
			t.Errorf("the codes that are kept are not the latest %d", maxCodes)
		}
	})
}
