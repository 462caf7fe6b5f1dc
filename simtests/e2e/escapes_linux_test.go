package e2e

import (
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// decorates stands in for a provider whose wrapper writes for a terminal.
const decorates = `
read line; printf '\033]0;a title\007\033[?25l{"id":1,"result":{"protocolVersion":1}}\r\n\033[0m\n'
read line; printf '\357\273\277{"id":2,"result":{"sessionId":"S"}}\033[0m\n'
read line && printf '\033]9;4;0\033\\{"id":3,"result":{"stopReason":"end_turn"}}\n'
read line`

func TestEscapeSequencesLoseNoLine(t *testing.T) {
	c := newClinic(t, "providers.stub = {protocol = 'acp', command = ['mine']}\nlimits.start_timeout = '10s'",
		map[string]string{"mine": decorates})
	c.doctor("stub", 0, "stub - - ready")
	c.Serve()
	if run := c.Finish(c.Thread(), "Go."); run.Status != record.Completed {
		t.Errorf("the run is %+v", run)
	}
}
