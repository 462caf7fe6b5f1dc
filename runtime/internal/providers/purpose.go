package providers

import (
	"regexp"
	"sync"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// Purpose says why a provider is launched. The zero value is for a session.
type Purpose string

// The purposes of a trial.
const (
	// ForVersion is for a program that prints its version and exits. Each that it prints is a Notice.
	ForVersion Purpose = "version"
	// ForHandshake has Ready followed by a Notice, which is LoggedOut or LoginUnknown.
	ForHandshake Purpose = "handshake"
)

// What a handshake shows of a provider's credentials. Only a prompt would show that they work.
const (
	LoggedOut    = "it admits to having no credentials"
	LoginUnknown = "it may have credentials"
)

func (p Purpose) adapt(codec provider.Codec) provider.Codec {
	switch p {
	case ForVersion:
		return versionCodec{}
	case ForHandshake:
		return &handshakeCodec{Codec: codec}
	}
	return codec
}

// versionNumber is all that is kept of what a program says of its version.
var versionNumber = sync.OnceValue(func() *regexp.Regexp { // or every shim would pay for it
	return regexp.MustCompile(`\d{1,9}\.\d{1,9}\.\d{1,9}(-[0-9A-Za-z.]{1,32})?`)
})

type versionCodec struct{}

func (versionCodec) Encode(provider.Command) provider.Step { return provider.Step{} }

func (versionCodec) Decode(line []byte) (step provider.Step, _ error) {
	if version := versionNumber().Find(line); version != nil {
		step.Emit(provider.Speaker{}, provider.Notice{Text: string(version)})
	}
	return step, nil
}

// loginReporter is a codec whose provider can be ready without credentials, and says so.
type loginReporter interface {
	// CheckLogin comes after Ready. It calls report at once, or on the reply to what it writes.
	CheckLogin(report func(loggedOut bool)) provider.Step
}

type handshakeCodec struct {
	provider.Codec
	login string // until it has been emitted
}

func (c *handshakeCodec) Decode(line []byte) (provider.Step, error) {
	step, err := c.Codec.Decode(line)
	for _, event := range step.Events {
		if _, ready := event.Fact.(provider.Ready); ready {
			step.Lines = append(step.Lines, c.checkLogin()...)
		}
	}
	if c.login != "" {
		step.Emit(provider.Speaker{}, provider.Notice{Text: c.login})
		c.login = ""
	}
	return step, err
}

func (c *handshakeCodec) checkLogin() (lines [][]byte) {
	report := func(loggedOut bool) {
		c.login = LoginUnknown
		if loggedOut {
			c.login = LoggedOut
		}
	}
	if reporter, reports := c.Codec.(loginReporter); reports {
		return reporter.CheckLogin(report).Lines
	}
	report(false)
	return nil
}
