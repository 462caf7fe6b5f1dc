package sim

import (
	"strconv"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is what a script can have an agent spend, and the budgets and rate limits that stop it.

const (
	// usualSpending is what a turn is said to have spent as it ends, however it does.
	usualSpending = 1
	contextSize   = 1000
)

// report is the truth about one word of what was spent, once its shim has read it.
type report struct {
	record.Usage
	batch    uint64 // once it has been sent
	from     provider.Speaker
	endsTurn bool
}

// usageIn returns what a fact says was spent.
func usageIn(fact provider.Fact) (_ record.Usage, endsTurn bool) {
	spent, _ := fact.(provider.Spent)
	ended, endsTurn := fact.(provider.TurnEnded)
	return either(endsTurn, ended.Spent, spent.Usage), endsTurn
}

// usageOf prices a token at a dollar, so that sums are exact.
func (a *agent) usageOf(tokens int64) record.Usage {
	output := tokens / 2
	return record.Usage{InputTokens: tokens - output, CachedInputTokens: tokens / 4, OutputTokens: output, CostUSD: either(a.has(reportsNoCost), 0, float64(tokens))}
}

func countIn(word string) int64 {
	count, _ := strconv.ParseInt(word, 10, 64) // the script's parser has checked it
	return count
}

func defineSpendingVerbs(define func(string, action)) {
	updates := func(pattern string, update func(args []string) record.UpdateThread) {
		define("person "+pattern, func(w *world, m *move) bool {
			thread := w.find(m, "thread")
			return thread != nil && w.give(thread.ID, update(m.args))
		})
	}
	updates("sets a budget of COUNT tokens", func(args []string) record.UpdateThread { return record.UpdateThread{MaxTokens: new(countIn(args[0]))} })
	updates("sets a budget of COUNT dollars", func(args []string) record.UpdateThread {
		return record.UpdateThread{MaxCost: new(float64(countIn(args[0])))}
	})
	updates("lifts the budget", func([]string) record.UpdateThread {
		return record.UpdateThread{MaxTokens: new(int64), MaxCost: new(float64)}
	})
	updates("enables auto-resume", func([]string) record.UpdateThread { return record.UpdateThread{AutoResume: new(true)} })
	updates("disables auto-resume", func([]string) record.UpdateThread { return record.UpdateThread{AutoResume: new(false)} })

	defineForSpeaker(define, "spends COUNT tokens", func(a *agent, by *subagent, args []string) bool {
		a.emit(by, provider.Spent{Usage: a.usageOf(countIn(args[0]))})
		return true
	})
	inTurn := func(pattern string, do func(a *agent, args []string)) {
		defineForSpeaker(define, pattern, func(a *agent, by *subagent, args []string) bool {
			possible := by == nil && a.turn != ""
			if possible {
				do(a, args)
			}
			return possible
		})
	}
	inTurn("finishes, having spent COUNT tokens", func(a *agent, args []string) {
		a.reportEnd(provider.TurnEnded{Status: record.Completed, Spent: a.usageOf(countIn(args[0]))})
	})
	inTurn("is rate-limited", func(a *agent, _ []string) { a.meetLimit(time.Time{}) })
	inTurn("is rate-limited for DURATION", func(a *agent, args []string) {
		wait, _ := time.ParseDuration(args[0]) // the script's parser has checked it
		resets := a.w.now.Add(wait)
		a.tellOfLimit(record.RateLimit{UsedPercent: 100, Reached: true, ResetsAt: resets})
		a.meetLimit(resets)
	})
	inTurn("nears a rate limit", func(a *agent, _ []string) {
		a.tellOfLimit(record.RateLimit{UsedPercent: 90, ResetsAt: a.w.now.Add(time.Minute)})
	})
	inTurn("has COUNT tokens in its context", func(a *agent, args []string) {
		size := either[int64](a.context.Size == 0, contextSize, 0) // it is said once
		a.context = record.Context{Used: countIn(args[0]), Size: contextSize}
		a.emit(nil, provider.Filled{Context: record.Context{Used: a.context.Used, Size: size}})
	})
}

func (a *agent) tellOfLimit(limit record.RateLimit) {
	a.resets = limit.ResetsAt
	a.w.truth.resets[a.launch.Thread] = append(a.w.truth.resets[a.launch.Thread], limit.ResetsAt)
	a.emit(nil, provider.Limited{RateLimit: limit})
}

// meetLimit fails the turn. The time is zero if the provider does not say when the limit resets.
func (a *agent) meetLimit(resets time.Time) {
	a.w.truth.limitedUntil[a.turn] = resets
	a.reportEnd(provider.TurnEnded{Status: record.Failed, RateLimited: true, Spent: a.usageOf(usualSpending)})
}
