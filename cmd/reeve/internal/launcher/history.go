package launcher

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/system"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// ReachOrServeHistory is ReachOrServe for a command that only reads. It creates no store, recovers no crash, and leaves no daemon behind.
func (l Launcher) ReachOrServeHistory(ctx context.Context) (loan Loan, err error) {
	dir, err := l.Directory()
	if err != nil || l.IsRemote() || !exists(filepath.Join(dir, "reeve.db")) {
		loan.Daemon, err = l.Reach(ctx)
		return loan, err
	}
	// Readers take turns, or one could find another's daemon just before that closes.
	unlock, err := system.Lock(ctx, filepath.Join(dir, startLock))
	if err != nil { // a running daemon can be read without it
		loan.Daemon, err = l.Reach(ctx)
		return loan, err
	}
	loan.Daemon, err = l.Reach(ctx)
	if errors.Is(err, client.ErrNoDaemon) && l.isAtRest(dir) {
		loan, err = l.ReachOrServe(ctx)
	}
	if loan.IsOwn() {
		loan.unlock = unlock
	} else {
		unlock()
	}
	return loan, err
}

// isAtRest reports whether the last daemon has left nothing for the next to take over. One that died has left its daemon.json.
func (l Launcher) isAtRest(dir string) bool {
	config, err := l.Config("")
	return err == nil && !needsLastingDaemon(config) && !exists(filepath.Join(dir, "daemon.json"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
