package markdown

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// sketch writes elements as tag(content), with a link's address after the tag.
func sketch(elements []Element) string {
	var out strings.Builder
	for _, e := range elements {
		if e.Tag == "" {
			out.WriteString(e.Text)
			continue
		}
		fmt.Fprintf(&out, "%s(%s%s)", strings.TrimSpace(e.Tag+" "+e.Href+e.Align), e.Text, sketch(e.Children))
	}
	return out.String()
}

var examples = map[string]string{
	"# A\n\n*b* **c** ~~d~~ `e\\*`":                                    `h1(A)p(em(b) strong(c) del(d) code(e\*))`,
	"a\nb &amp; \\*c \\&amp;":                                          "p(a\nb & *c &amp;)",
	"- [x] a\n  1. b":                                                  "ul(li(span(checkbox()a)ol(li(span(b)))))",
	"> a\n\n---\n```go\n<b>\n```":                                      "blockquote(p(a))hr()pre(<b>\n)",
	"a|b\n-|-:\n1|2":                                                   "table(tr(th(a)th right(b))tr(td(1)td right(2)))",
	"<script>\nalert(1)\n</script>":                                    "plain(<script>\nalert(1)\n</script>)",
	"a <img src=x onerror=alert(1)>":                                   "p(a <img src=x onerror=alert(1)>)",
	"![cat](https://example.com/c.png)":                                "p(a https://example.com/c.png(Image: cat))",
	"[a][r]\n\n[r]: HTTP://example.com":                                "p(a http://example.com(a))",
	"www.example.com a@example.com":                                    "p(a http://www.example.com(www.example.com) a mailto:a@example.com(a@example.com))",
	"[a](javascript:x) [b](java&#115;cript:x)":                         "p(span(a (code(javascript:x))) span(b (code(javascript:x))))",
	"[cart.go](shop/cart.go:12) [`a.go`](a.go) [top](#top) ![](b.png)": "p(span(cart.go (code(shop/cart.go:12))) span(code(a.go)) span(top) span(Image: b.png))",
	"<data:text/html,x> [a](/v1) [b](https:v1)":                        "p(span(data:text/html,x) span(a (code(/v1))) span(b (code(https:v1))))",
}

func TestElements(t *testing.T) {
	for written, want := range examples {
		if got := sketch(Parse(written).Blocks); got != want {
			t.Errorf("%q gives %q, want %q", written, got, want)
		}
	}
}

func TestAGrowingTextCanBeParsedFromItsLastBlock(t *testing.T) {
	const whole = "# Title\n\nOne\ntwo\n\n```\na\n\nb\n```\n\n- a\n- b\n\na|b\n-|-\n1|2\n\nHead\n===\n\n    code\n\n> end\n"
	var settled []Element
	from := 0
	for to := range len(whole) + 1 {
		tail := Parse(whole[from:to])
		if got, want := sketch(settled)+sketch(tail.Blocks), sketch(Parse(whole[:to]).Blocks); got != want {
			t.Fatalf("%q from byte %d gives %q, want %q", whole[:to], from, got, want)
		}
		if tail.LastBlockLine > 0 {
			settled = append(settled, tail.Blocks[:len(tail.Blocks)-1]...)
			from += len(strings.Join(strings.SplitAfter(whole[from:], "\n")[:tail.LastBlockLine], ""))
		}
	}
	if whole[from:] != "> end\n" {
		t.Errorf("%q is still parsed each time", whole[from:])
	}
}

func TestWhatWouldCostTooMuchIsLeftAsWritten(t *testing.T) {
	for name, written := range map[string]string{
		"long":       strings.Repeat("a", MaxBytes+1),
		"deep":       strings.Repeat("> ", 100) + "a",
		"brackets":   strings.Repeat("[a](", 10_000),
		"wide table": strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + "\n" + strings.Repeat("a\n", 10_000),
		"references": strings.Repeat("[r] ", 1000) + "\n\n[r]: http://example.com/" + strings.Repeat("a", 10_000),
	} {
		if sketch(Parse(written).Blocks) != "plain("+written+")" {
			t.Errorf("%s: it was parsed", name)
		}
	}
}

func FuzzOnlySafeElements(f *testing.F) {
	for written := range examples {
		f.Add(written)
	}
	safe := regexp.MustCompile(`^(|p|span|plain|pre|code|em|strong|del|h[1-6]|hr|blockquote|[uo]l|li|checkbox|table|t[rhd]|a (https?://|mailto:)(?s:.*))$`)
	f.Fuzz(func(t *testing.T, written string) {
		for queue := Parse(written).Blocks; len(queue) > 0; queue = append(queue[1:], queue[0].Children...) {
			if e := strings.TrimSpace(queue[0].Tag + " " + queue[0].Href); !safe.MatchString(e) {
				t.Errorf("%q gives %q", written, e)
			}
		}
	})
}
