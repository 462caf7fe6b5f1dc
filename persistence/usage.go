package persistence

import (
	"bytes"
	"encoding/binary"
	"errors"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

const (
	// usagePeriod is short enough that a day begins with one in every time zone.
	usagePeriod = 15 * time.Minute
	// usageRows is how many one transaction reads.
	usageRows = 10_000
)

// Spending is what one thread spent in a quarter of an hour.
type Spending struct {
	journal.Spent
	Family string
	From   time.Time
}

func usageKey(at time.Time, thread string) []byte {
	return append(appendNumber(nil, uint64(max(at.Unix(), 0)/int64(usagePeriod.Seconds()))), thread...)
}

func (b buckets) applySpent(commit *journal.Commit) (err error) {
	for _, spent := range commit.Spent {
		err = errors.Join(err, b.addSpent(Spending{Spent: spent, Family: commit.Family, From: commit.At}))
	}
	return err
}

func (b buckets) addSpent(more Spending) error {
	key := usageKey(more.From, more.Thread)
	row := spentRow{Family: more.Family, Provider: more.Provider}
	if sealed := b.usage().Get(key); sealed != nil {
		if err := unsealJSON(sealed, &row); err != nil {
			return err
		}
	}
	row.usageRow = usageRow(more.Plus(record.Usage(row.usageRow)))
	return putJSON(b.usage(), key, row)
}

// Spending visits all from one time and before another, oldest first.
func (s *Store) Spending(from, before time.Time, visit func(Spending)) error {
	for next := usageKey(from, ""); next != nil; {
		slice, err := read(s, func(b buckets) (slice []Spending, err error) {
			slice, next, err = b.spending(next, before)
			return slice, err
		})
		if err != nil {
			return err
		}
		for _, spending := range slice {
			visit(spending)
		}
	}
	return nil
}

func (b buckets) spending(from []byte, before time.Time) (slice []Spending, next []byte, _ error) {
	for key, sealed := range b.usage().From(from) {
		at := time.Unix(int64(binary.BigEndian.Uint64(key))*int64(usagePeriod.Seconds()), 0)
		if !at.Before(before) {
			break
		}
		if len(slice) == usageRows {
			return slice, bytes.Clone(key), nil
		}
		var row spentRow
		if err := unsealJSON(sealed, &row); err != nil {
			return nil, nil, err
		}
		spent := journal.Spent{Thread: string(key[numberSize:]), Provider: row.Provider, Usage: record.Usage(row.usageRow)}
		slice = append(slice, Spending{Spent: spent, Family: row.Family, From: at})
	}
	return slice, nil, nil
}
