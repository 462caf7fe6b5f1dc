//go:build live && linux

package browser

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const (
	longThread = 5000
	// maxElements bounds the whole page, however long the thread is.
	maxElements = 4000
	markdown    = "/v1/markdown"
	atEnd       = `(s => s.scrollHeight - s.scrollTop - s.clientHeight < 2)($(".timeline .scroller"))`
	// toolsInOrder holds if the tools that show are numbered one after another.
	toolsInOrder = `$$("[data-kind=tool] .clip").map(el => Number(el.textContent.slice(5))).every((n, i, all) => n === all[0] + i)`
)

func TestALongThreadOpensAndStreamsInBoundedWork(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.Finish(thread, fmt.Sprint("tools ", longThread))
	p.onLoad(`window.most = 0; new MutationObserver(() => most = Math.max(most, $$("*").length)).observe(document, {subtree: true, childList: true})`)
	p.signIn("threads/" + thread)
	p.await(`find("summary", "tool 4999") && $$(".row").length === 100 && %s`, atEnd)
	if pages, _ := p.proxy.count("/v1/threads/" + thread + "/items"); pages != 1 {
		t.Errorf("opening it took %d pages of items", pages)
	}

	// Older history comes on demand, with no gap, and the reader keeps their place.
	for range 4 {
		p.point(".earlier", "")
		eval[bool](p, `{ window.first = $(".row"); window.was = first.getBoundingClientRect().top; true }`)
		p.click(".earlier", "")
		p.await(`$(".row") !== first`)
		p.assert(`Math.abs(first.getBoundingClientRect().top - was) < 2 && %s`, toolsInOrder)
	}
	p.assert(`$(".row").textContent.startsWith("tool 4501")`)
	p.Finish(thread, "say unread")
	p.see(".tree", "say unread")
	p.assert(`$(".row").textContent.startsWith("tool 4501")`)
	p.click(".latest", "")
	p.see(".markdown", "unread")

	// As many again arrive while it is open, and then a message in 2,000 chunks, which outgrows its record.
	p.Finish(thread, fmt.Sprintf("tools %d; stream 2000 20", longThread))
	p.await(`$$(".markdown > p:not(.plain)").at(-1).textContent.length === 40000 && find(".ending", "Completed") && %s`, atEnd)
	for range 7 { // past what the page had kept
		eval[bool](p, `Boolean(window.first = $(".row"))`)
		p.click(".earlier", "")
		p.await(`$(".row") !== first`)
		p.assert("%s", toolsInOrder)
	}
	if most := eval[int](p, `most`); most > maxElements {
		t.Errorf("the page had %d elements", most)
	}
	if calls, _ := p.proxy.count(markdown); calls > 200 {
		t.Errorf("2,000 chunks took %d calls to parse", calls)
	}
	if connections, _ := p.proxy.count(events); connections != 2 {
		t.Errorf("the page opened %d streams", connections)
	}
}

func TestHistoryReachesTheFirstTurn(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	var want []string
	for i := range 45 {
		p.Finish(thread, fmt.Sprint("say ", i))
		want = append(want, fmt.Sprint("say ", i), fmt.Sprint(i))
	}
	p.signIn("threads/" + thread)
	p.await(`$$(".prompt").length >= 30`)
	p.click(".earlier", "")
	p.await(`$$(".prompt, .markdown").map(el => el.textContent).join() === %q && $(".earlier").hidden`, strings.Join(want, ","))
}

func TestAGrowingMessageIsNotSentWholeToBeParsed(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.signIn("threads/" + thread)
	const paragraphs, length = 10, 2000
	var script []string
	for i := range paragraphs {
		script = append(script, "say "+quote(fmt.Sprintf("**é%d** %s\n\n", i, strings.Repeat("x", length))), fmt.Sprintf("until %s/%d", p.Home, i))
	}
	p.Prompt(thread, strings.Join(script, ";")+"; hang")
	for i := range paragraphs {
		p.await(`$$(".markdown strong").length === %d && find("strong", "é%d")`, i+1, i)
		p.Check(os.WriteFile(fmt.Sprintf("%s/%d", p.Home, i), nil, 0o600))
	}
	if _, sent := p.proxy.count(markdown); sent > 3*paragraphs*length {
		t.Errorf("%d bytes were sent to be parsed", sent)
	}

	// A page that comes later has only the record's part, and fetches the rest on demand.
	p.do(chromedp.Reload())
	p.click("button", "Show all 20 KiB")
	p.see("strong", "é9")
}

// BenchmarkLongThread measures the page's main thread, in processor time, which a busy machine does not stretch:
// to open a thread of 5,000 items, for each item that then arrives by itself, and for 5,000 that arrive at once.
func BenchmarkLongThread(b *testing.B) {
	const singles = 50
	p := newPage(b)
	thread := p.Thread()
	p.Finish(thread, fmt.Sprint("tools ", longThread))
	p.signIn("")
	rig.Must(chromedp.Call(p.tab, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"}))
	busy := func() float64 {
		metrics := rig.Must(chromedp.Call(p.tab, performance.GetMetrics, struct{}{})).Metrics
		return 1000 * metrics[slices.IndexFunc(metrics, func(m *performance.Metric) bool { return m.Name == "TaskDuration" })].Value
	}
	spent := map[string]float64{}
	measure := func(unit string, times int, do func(i int)) {
		before := busy()
		for i := range times {
			do(i)
		}
		spent[unit] += (busy() - before) / float64(times)
	}
	lastTool := func(title string) { p.await(`$(".rows").lastChild.textContent.startsWith(%q)`, title) }
	finished := func() { p.await(`$(".rows").lastChild.querySelector(".ending")`) }

	for b.Loop() {
		measure("ms/open", 1, func(int) {
			p.visit("threads/" + thread)
			finished()
		})
		gates, script := b.TempDir(), ""
		for i := range singles {
			script += fmt.Sprintf(`until %s/%d; update {"sessionUpdate":"tool_call","toolCallId":"t","title":"single %[2]d","status":"completed"};`, gates, i)
		}
		p.Prompt(thread, fmt.Sprintf("%s until %s/flood; tools %d", script, gates, longThread))
		measure("ms/item", singles, func(i int) {
			p.Check(os.WriteFile(fmt.Sprintf("%s/%d", gates, i), nil, 0o600))
			lastTool(fmt.Sprint("single ", i))
		})
		measure("ms/flood", 1, func(int) {
			p.Check(os.WriteFile(gates+"/flood", nil, 0o600))
			finished()
		})
		p.visit("")
		p.see("h1", "Inbox")
	}
	b.ReportMetric(0, "ns/op")
	for unit, total := range spent {
		b.ReportMetric(total/float64(b.N), unit)
	}
}
