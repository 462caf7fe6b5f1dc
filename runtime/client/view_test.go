package client

import (
	"fmt"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestAViewForgetsOnlyOldHistory(t *testing.T) {
	var view View
	apply := func(records ...record.Record) {
		event := record.Event{Type: record.EventChange}
		for _, r := range records {
			event.Change.Add(r)
		}
		view.Apply(event)
	}
	closed := func(id string) record.Header { return record.Header{ID: id, ClosedAt: time.Now()} }
	apply(record.Run{Header: closed("run_done")}, record.Item{Header: record.Header{ID: "itm_open"}})
	for i := range 5 * viewHistory {
		apply(record.Item{Header: closed(fmt.Sprint("itm_", i))})
	}
	if items := len(view.State().Items); items > viewHistory+2 || view.Get("itm_open") == nil || view.Get("run_done") == nil || view.Get("itm_4000") == nil {
		t.Errorf("it has %d items, and of the others %v and %v", items, view.Get("itm_open"), view.Get("run_done"))
	}

	var burst []record.Record
	for i := range 2 * viewHistory {
		burst = append(burst, record.Request{Header: closed(fmt.Sprint("req_", i))})
	}
	apply(burst...)
	if got := len(view.State().Requests); got != len(burst) {
		t.Errorf("it has %d of the %d requests that the latest event brought", got, len(burst))
	}
}
