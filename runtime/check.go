package runtime

import (
	"errors"
	"fmt"

	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
)

// StoreFile returns where a data directory keeps its store.
func StoreFile(dataDir string) string { return datadir.Dir(dataDir).Store() }

// Check verifies a store that no daemon is using, such as a backup, and changes
// nothing: its pages, checksums and owners. It returns the number of records.
func Check(storeFile string) (records int, _ error) {
	records, err := persistence.Check(storeFile)
	if errors.Is(err, persistence.ErrLocked) {
		return 0, fmt.Errorf("%w on %s: shut it down, or check a backup", ErrRunning, storeFile)
	}
	return records, err
}
