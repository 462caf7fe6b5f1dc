//go:build live && linux

package browser

import (
	"fmt"
	"os"
	"strings"
	"testing"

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
	p.OnLoad(`window.most = 0; new MutationObserver(() => most = Math.max(most, $$("*").length)).observe(document, {subtree: true, childList: true})`)
	p.signIn("threads/" + thread)
	p.Until(`find("summary", "tool 4999") && $$(".row").length === 100 && %s`, atEnd)
	if pages, _ := p.proxy.count("/v1/threads/" + thread + "/items"); pages != 1 {
		t.Errorf("opening it took %d pages of items", pages)
	}

	// Older history comes on demand, with no gap, and the reader keeps their place.
	for range 4 {
		p.Point(".earlier", "")
		p.Run(`window.first = $(".row"); window.was = first.getBoundingClientRect().top`)
		p.Click(".earlier", "")
		p.Until(`$(".row") !== first`)
		p.Assert(`Math.abs(first.getBoundingClientRect().top - was) < 2 && %s`, toolsInOrder)
	}
	p.Assert(`$(".row").textContent.startsWith("tool 4501")`)
	p.Finish(thread, "say unread")
	p.See(".tree", "say unread")
	p.Assert(`$(".row").textContent.startsWith("tool 4501")`)
	p.Click(".latest", "")
	p.See(".markdown", "unread")

	// As many again arrive while it is open, and then a message in 2,000 chunks, which outgrows its record.
	p.Finish(thread, fmt.Sprintf("tools %d; stream 2000 20", longThread))
	p.Until(`$$(".markdown > p:not(.plain)").at(-1).textContent.length === 40000 && find(".ending", "Completed") && %s`, atEnd)
	for range 7 { // past what the page had kept
		eval[bool](p, `Boolean(window.first = $(".row"))`)
		p.Click(".earlier", "")
		p.Until(`$(".row") !== first`)
		p.Assert("%s", toolsInOrder)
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
	p.Until(`$$(".prompt").length >= 30`)
	p.Click(".earlier", "")
	p.Until(`$$(".prompt, .markdown").map(el => el.textContent).join() === %q && $(".earlier").hidden`, strings.Join(want, ","))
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
		p.Until(`$$(".markdown strong").length === %d && find("strong", "é%d")`, i+1, i)
		p.Check(os.WriteFile(fmt.Sprintf("%s/%d", p.Home, i), nil, 0o600))
	}
	if _, sent := p.proxy.count(markdown); sent > 3*paragraphs*length {
		t.Errorf("%d bytes were sent to be parsed", sent)
	}
}

func TestALongReplyGoesOnGrowingAfterAReload(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.Prompt(thread, "stream 20 1000; say **before**; until more; say **after**; hang")
	p.signIn("threads/" + thread)
	p.Until(`$(".markdown")`)
	p.Await("the start of the reply", func() bool { return rig.Must(p.Tree(p.Context(), thread)).Items[0].Size > 20_000 })
	p.Reload()
	p.See(".markdown", "before")
	p.release("more")
	p.See(".markdown", "after")
}

func TestThePlaceOfAReaderOutlastsTheTrimmingOfOldRows(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.signIn("threads/" + thread)
	p.Prompt(thread, "tools 200; until more; tools 1500; say over")
	p.Until(`find("summary", "tool 199") && %s`, atEnd)
	p.Run(`$(".timeline .scroller").scrollTop = 500; await drawn(); window.read = find("summary", "tool 125"); window.was = read.getBoundingClientRect().top`)
	p.release("more")
	p.See(".tree", "completed")
	p.Assert(`await drawn() && read.isConnected && Math.abs(read.getBoundingClientRect().top - was) < 2`)

	// From there the reader can go on, with no gap.
	p.Click(".earlier", "")
	p.Until(`$("[data-kind=tool] .clip").textContent === "tool 0"`)
	p.Assert(`$$("[data-kind=tool] .clip").slice(0, 200).every((el, n) => el.textContent === "tool " + n)`)
}

// BenchmarkLongThread measures the page's main thread, in processor time, which a busy machine does not stretch:
// to open a thread of 5,000 items, for each item that then arrives by itself, and for 5,000 that arrive at once.
func BenchmarkLongThread(b *testing.B) {
	const singles = 50
	p := newPage(b)
	thread := p.Thread()
	p.Finish(thread, fmt.Sprint("tools ", longThread))
	p.signIn("")
	spent := map[string]float64{}
	measure := func(unit string, times int, do func(i int)) {
		before := p.Busy()
		for i := range times {
			do(i)
		}
		spent[unit] += (p.Busy() - before) / float64(times)
	}
	lastTool := func(title string) { p.Until(`$(".rows").lastChild.textContent.startsWith(%q)`, title) }
	finished := func() { p.Until(`$(".rows").lastChild.querySelector(".ending")`) }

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
		p.See("h1", "Inbox")
	}
	b.ReportMetric(0, "ns/op")
	for unit, total := range spent {
		b.ReportMetric(total/float64(b.N), unit)
	}
}
