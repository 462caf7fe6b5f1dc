package httpapi

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestCodesAreBoundedInLifeAndNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c codes
		early, late := c.issue(), c.issue()
		time.Sleep(codeLife - time.Second)
		if !c.redeem(early.Code) {
			t.Error("a code was refused within its life")
		}
		time.Sleep(time.Second)
		if c.redeem(late.Code) {
			t.Error("a code was accepted after its life")
		}

		displaced, kept := c.issue(), c.issue()
		for range maxCodes - 1 {
			c.issue()
		}
		if c.redeem(displaced.Code) || !c.redeem(kept.Code) {
			t.Errorf("the codes that are kept are not the latest %d", maxCodes)
		}
	})
}
