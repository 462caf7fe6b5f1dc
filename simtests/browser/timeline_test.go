//go:build live && linux

package browser

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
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

// BenchmarkLongThread times opening a thread of 5,000 items, and the frames while 5,000 more arrive.
func BenchmarkLongThread(b *testing.B) {
	p := newPage(b)
	thread := p.Thread()
	p.Finish(thread, fmt.Sprint("tools ", longThread))
	p.signIn("")
	var opening time.Duration
	var frames []float64
	for b.Loop() {
		began := time.Now()
		p.visit("threads/" + thread)
		p.see("summary", "tool 4999")
		opening += time.Since(began)

		eval[bool](p, `{
			const gaps = window.gaps = [];
			let last = performance.now();
			requestAnimationFrame(function frame(now) { gaps.push(now - last); last = now; if (gaps === window.gaps) requestAnimationFrame(frame) });
			true;
		}`)
		run := p.Finish(thread, fmt.Sprint("tools ", longThread))
		p.await(`$(%q).dataset.status === "completed" && find("summary", "tool 4999")`, "[data-key="+run.ID+"] .dot")
		frames = append(frames, eval[[]float64](p, `{ const taken = gaps; gaps = null; taken }`)...)
		p.visit("")
		p.see("h1", "Inbox")
	}
	slices.Sort(frames)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(opening.Milliseconds())/float64(b.N), "open-ms")
	b.ReportMetric(frames[len(frames)/2], "median-frame-ms")
	b.ReportMetric(frames[len(frames)*95/100], "p95-frame-ms")
}
