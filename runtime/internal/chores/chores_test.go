package chores

import (
	"os"
	"testing"
	"testing/synctest"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// If a removal locks the repository before it has a slot, this test deadlocks, as merges did.
func TestARemovalThatWaitsForASlotLeavesItsRepositoryToTheChoresThatHaveOne(t *testing.T) {
	r := newRunner(t)
	r.Fleet.Local = machine.New(machine.Config{Dir: os.DevNull}) // so a chore fails as soon as it has its slot
	thread := threadOwning("thr_a", "", "/worktree")
	thread.Worktree.Repository = "/repository"
	r.save(t, thread)

	synctest.Test(t, func(t *testing.T) {
		for range maxChores - 1 {
			r.choreSlots.take("", maxChores)
		}
		for name, remove := range map[string]func(){
			"deletion": func() { _, _ = r.DeleteThread(thread, command.DeleteThread{}, command.Caller{}) },
			"pruning":  func() { _, _ = r.worktreeStatus(thread, true, command.Caller{}) },
		} {
			freeLastSlot := r.choreSlots.take("", maxChores)
			done := make(chan struct{})
			go func() {
				defer close(done)
				remove()
			}()
			synctest.Wait()
			select {
			case <-done:
				t.Fatalf("the %s has not waited for a slot", name)
			default:
			}
			unlock := (&chore{Runner: r}).lockRepository(repositoryOf(thread))
			unlock()
			freeLastSlot()
			<-done
		}
	})
}
