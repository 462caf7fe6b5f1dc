package outside

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

const (
	// threadPatience bounds the making of a thread, and its taking back. Neither is cut short by a cancel or a signal.
	threadPatience = 15 * time.Second
	// maxFamilies is how many rows of usage the daemon gives.
	maxFamilies = 10000
	// maxAgentName is how much of the agent's name for itself goes in the title, and maxNameStem of a name that gets a suffix, in bytes.
	maxAgentName = 60
	maxNameStem  = 50

	titleSuffix = ", outside Reeve"
)

// seat is the thread that stands for the agent. A person can take it back or delete it, and the next delegation then makes another.
type seat struct {
	mu     sync.Mutex
	thread record.Thread // the latest, as it was last seen
}

func (s *server) hasBegun() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.thread.ID != ""
}

// current returns the id of the thread, or "" while the agent has none.
func (s *server) current(ctx context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.thread.ID == "" {
		return "", nil
	}
	now, err := s.Daemon.Get(ctx, s.thread.ID)
	switch {
	case errors.Is(err, record.NotFound):
		s.thread.Outside = ""
	case err != nil:
		return "", err
	default:
		s.thread = now.(record.Thread)
	}
	if s.thread.Outside != record.OutsideAgent {
		return "", nil
	}
	return s.thread.ID, nil
}

// begin makes a thread, unless another call just has.
func (s *server) begin(agent *mcp.Implementation) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.thread.Outside == record.OutsideAgent || s.life.Err() != nil {
		return s.thread.ID, s.life.Err()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.life), threadPatience)
	defer cancel()
	create := s.Thread
	create.Outside = true
	create.Title = nameOf(agent) + titleSuffix
	var err error
	if s.thread.ID != "" { // the person may have changed these
		create.Mode = s.thread.Mode
		create.Budget, err = s.budgetLeft(ctx)
		if err != nil {
			return "", err
		}
	}
	thread, err := s.createNamed(ctx, create)
	if err != nil {
		return "", err
	}
	s.thread = thread
	go func() { _ = s.Daemon.BePresent(s.life, thread.ID) }() // the next call finds out why it has ended
	return thread.ID, nil
}

func nameOf(agent *mcp.Implementation) string {
	if agent == nil || strings.TrimSpace(agent.Name) == "" || record.CheckText("name", agent.Name) != nil {
		return "An agent"
	}
	return record.Cut(record.TitleFrom(agent.Name), maxAgentName)
}

// budgetLeft is what the latest thread had, less what it has spent, so that a new one is no way round it.
func (s *server) budgetLeft(ctx context.Context) (record.Budget, error) {
	left := s.thread.Budget
	if left == (record.Budget{}) {
		return left, nil
	}
	// This report still has a thread that was deleted.
	since := s.thread.CreatedAt.UTC().Format(time.DateOnly)
	report, err := s.Daemon.Usage(ctx, client.UsageFilter{By: record.ByFamily, Since: since, Zone: "UTC", Limit: maxFamilies})
	if err != nil {
		return left, err
	}
	spent := s.thread.TotalUsage()
	if i := slices.IndexFunc(report.Items, func(row record.UsageRow) bool { return row.Key == s.thread.ID }); i >= 0 {
		spent = report.Items[i].Usage
	}
	if left.IsReachedBy(spent) {
		return left, record.LimitReached.Errorf("the budget for your tasks is used up: the user can raise it with 'reeve set %s' if that thread still exists, or start you afresh", s.thread.ID)
	}
	if left.MaxTokens > 0 {
		left.MaxTokens -= spent.Tokens()
	}
	if left.MaxCost > 0 {
		left.MaxCost -= spent.CostUSD
	}
	return left, nil
}

// createNamed allows for a name that is in an agent's settings, and so is asked for by each of its sessions.
// It passes on from a thread of this kind that is over. While anything else has it, this one gets a suffix.
func (s *server) createNamed(ctx context.Context, create record.CreateThread) (record.Thread, error) {
	thread, err := s.Daemon.CreateThread(ctx, create)
	if !errors.Is(err, record.Conflict) {
		return thread, err
	}
	if s.freeName(ctx, create.Name) {
		thread, err = s.Daemon.CreateThread(ctx, create)
		if !errors.Is(err, record.Conflict) {
			return thread, err
		}
	}
	create.Name = fmt.Sprintf("%s-%d", record.Cut(create.Name, maxNameStem), os.Getpid())
	s.freeName(ctx, create.Name)
	return s.Daemon.CreateThread(ctx, create)
}

func (s *server) freeName(ctx context.Context, name string) (isFreed bool) {
	found, err := s.Daemon.Get(ctx, record.KindThread.ID(name))
	holder, _ := found.(record.Thread)
	if err != nil || holder.Outside != "" || holder.LastRun.ID != "" || !strings.HasSuffix(holder.Title, titleSuffix) {
		return false
	}
	_, err = s.Daemon.UpdateThread(ctx, holder.ID, record.UpdateThread{Name: new("")})
	return err == nil
}

// leave takes the thread back, which stops its tasks. If it cannot, a daemon does so once it has missed the agent.
func (s *server) leave() error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.life), threadPatience)
	defer cancel()
	thread, err := s.current(ctx)
	if thread != "" {
		_, err = s.Daemon.TakeBack(ctx, thread)
	}
	if err != nil && !errors.Is(err, client.ErrNoDaemon) {
		return fmt.Errorf("stopping the agent's tasks: %w", err)
	}
	return nil
}
