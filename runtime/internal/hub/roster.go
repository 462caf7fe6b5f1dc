package hub

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// The roster is a file of its own, as the tokens are: a backup has no credential, and restoring one lets no removed worker back in.

const (
	maxWorkers = 1000
	// dismissalWait is how long a worker that is removed has to end its agents.
	dismissalWait = 15 * time.Second
)

// row is a worker as the file has it.
type row struct {
	Name     string `json:"name"`
	Hash     string `json:"sha256"` // of its secret, which is 128 random bits
	Draining bool   `json:"draining,omitempty"`
	// These are as it last gave them.
	Installation string        `json:"installation,omitempty"`
	Offer        carrier.Offer `json:"offer,omitzero"`
}

func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func readRoster(dir datadir.Dir) (rows []row, _ error) {
	encoded, err := os.ReadFile(dir.Path(datadir.Roster))
	if err == nil {
		err = json.Unmarshal(encoded, &rows)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read; removing it removes every worker: %w", dir.Path(datadir.Roster), err)
	}
	return rows, nil
}

// save writes the roster with one row replaced, or for nil, left out. It is for one that has the lock for saving.
func (h *Hub) save(name string, changed *row) error {
	rows := []row{}
	h.mu.Lock()
	for _, other := range slices.Sorted(maps.Keys(h.members)) {
		if m := h.members[other]; other != name && !m.removed {
			rows = append(rows, m.row)
		}
	}
	h.mu.Unlock()
	if changed != nil {
		rows = append(rows, *changed)
	}
	encoded, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	return h.Dir.Save(datadir.Roster, encoded)
}

// Add returns a new worker with its join string, once that is durable.
func (h *Hub) Add(name string) (record.Worker, error) {
	h.saving.Lock()
	defer h.saving.Unlock()
	if err := h.mayAdd(name); err != nil {
		return record.Worker{}, err
	}
	join := carrier.Join{Address: h.server.address, Pin: h.server.pin, Name: name, Secret: rand.Text()}
	m := newMember(row{Name: name, Hash: hashOf(join.Secret)})
	if err := h.save(name, &m.row); err != nil {
		return record.Worker{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.members[name] = m
	h.announce(m)
	added := h.describe(m)
	added.Join = join.String()
	return added, nil
}

func (h *Hub) mayAdd(name string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.server == nil:
		return record.Unsupported.Errorf(`this daemon takes no workers: add [workers] with listen = "0.0.0.0:7374" to its config.toml, and run 'reeve restart'`)
	case h.members[name] != nil:
		return record.Conflict.Errorf("there is already a worker named %s: choose another name, or first remove it with 'reeve worker rm %[1]s'", name)
	case len(h.members) >= maxWorkers:
		return record.LimitReached.Errorf("there are already %d workers: see 'reeve worker ls', and remove some", maxWorkers)
	}
	return record.CheckWorkerName(name)
}

// rowOf is for one that has the lock for saving, without which no row changes.
func (h *Hub) rowOf(name string) (*member, row, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	m, err := h.memberNamed(name)
	if err != nil {
		return nil, row{}, err
	}
	return m, m.row, nil
}

// SetDraining returns the worker as it is once that is durable.
func (h *Hub) SetDraining(name string, draining bool) (record.Worker, error) {
	h.saving.Lock()
	defer h.saving.Unlock()
	m, changed, err := h.rowOf(name)
	if err != nil {
		return record.Worker{}, err
	}
	changed.Draining = draining
	if err := h.save(name, &changed); err != nil {
		return record.Worker{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	m.row = changed
	h.announce(m)
	return h.describe(m), nil
}

var errRemoved = errors.New("it has been removed")

// Remove returns once the worker is shut out. If it is there, it has ended its agents by then.
func (h *Hub) Remove(name string) error {
	m, err := h.revoke(name)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), dismissalWait)
	defer cancel()
	h.exchange(ctx, name, machine.Opening{Dismiss: true})
	h.mu.Lock()
	dialled := slices.Collect(maps.Values(m.dialled))
	h.mu.Unlock()
	for _, c := range dialled {
		c.mux.Fail(errRemoved)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.members, name)
	return nil
}

func (h *Hub) revoke(name string) (*member, error) {
	h.saving.Lock()
	defer h.saving.Unlock()
	m, _, err := h.rowOf(name)
	if err != nil {
		return nil, err
	}
	if err := h.save(name, nil); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	m.removed = true
	h.announce(m)
	return m, nil
}
