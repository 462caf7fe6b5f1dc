package providers

import (
	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Purpose says why a provider is launched. The zero value is for a session.
type Purpose string

// The purposes of a trial.
const (
	// ForVersion is for a program that prints its version and exits. Each that it prints is a Notice.
	ForVersion Purpose = "version"
	// ForHandshake has Ready followed by a Notice, which is LoggedOut or LoginUnknown.
	ForHandshake Purpose = "handshake"
	// ForModels and ForConversations have Ready followed by Listed.
	ForModels        Purpose = "models"
	ForConversations Purpose = "conversations"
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
		return &inquiryCodec{Codec: codec, inquire: checkLogin}
	case ForModels:
		return &inquiryCodec{Codec: codec, inquire: listModels}
	case ForConversations:
		return &inquiryCodec{Codec: codec, inquire: listConversations}
	}
	return codec
}

// versionNumber is all that is kept of what a program says of its version.
var versionNumber = lazy.Regexp(`\d{1,9}\.\d{1,9}\.\d{1,9}(-[0-9A-Za-z.]{1,32})?`)

type versionCodec struct{}

func (versionCodec) Encode(provider.Command) provider.Step { return provider.Step{} }

func (versionCodec) Decode(line []byte) (step provider.Step, _ error) {
	if version := versionNumber().Find(line); version != nil {
		step.Emit(provider.Speaker{}, provider.Notice{Text: string(version)})
	}
	return step, nil
}

// A codec may have these methods, which come after Ready. Each calls report once: at once, or on a reply to what it writes.
type (
	// loginReporter is one whose provider can be ready without credentials, and says so.
	loginReporter interface {
		CheckLogin(report func(loggedOut bool)) provider.Step
	}
	modelLister interface {
		ListModels(report func([]record.Model, error)) provider.Step
	}
	// conversationLister lists those in its Open's Cwd.
	conversationLister interface {
		ListConversations(report func([]record.Conversation, error)) provider.Step
	}
)

// inquiryCodec asks one thing of a provider that is ready, and emits the answer.
type inquiryCodec struct {
	provider.Codec
	inquire func(_ provider.Codec, answer func(provider.Fact)) provider.Step
	answer  provider.Fact // until it has been emitted
}

func (c *inquiryCodec) Decode(line []byte) (provider.Step, error) {
	step, err := c.Codec.Decode(line)
	for _, event := range step.Events {
		if _, ready := event.Fact.(provider.Ready); ready {
			step.Lines = append(step.Lines, c.inquire(c.Codec, func(answer provider.Fact) { c.answer = answer }).Lines...)
		}
	}
	if c.answer != nil {
		step.Emit(provider.Speaker{}, c.answer)
		c.answer = nil
	}
	return step, err
}

func checkLogin(codec provider.Codec, answer func(provider.Fact)) provider.Step {
	report := func(loggedOut bool) {
		if loggedOut {
			answer(provider.Notice{Text: LoggedOut})
		} else {
			answer(provider.Notice{Text: LoginUnknown})
		}
	}
	if reporter, reports := codec.(loginReporter); reports {
		return reporter.CheckLogin(report)
	}
	report(false)
	return provider.Step{}
}

func listModels(codec provider.Codec, answer func(provider.Fact)) provider.Step {
	if lister, lists := codec.(modelLister); lists {
		return lister.ListModels(func(models []record.Model, err error) { answer(provider.Listed{Models: models, Error: textOf(err)}) })
	}
	answer(provider.Listed{Error: "it " + lacks[record.FeatureModels]})
	return provider.Step{}
}

func listConversations(codec provider.Codec, answer func(provider.Fact)) provider.Step {
	if lister, lists := codec.(conversationLister); lists {
		return lister.ListConversations(func(all []record.Conversation, err error) {
			answer(provider.Listed{Conversations: all, Error: textOf(err)})
		})
	}
	answer(provider.Listed{Error: "it " + lacks[record.FeatureImport]})
	return provider.Step{}
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
