// Package markdown turns an agent's text into elements that are safe to show.
// It produces data and never HTML: markup in the text stays text, an image
// becomes a link, and a link leads only to the web or to an email address.
package markdown

import (
	"bytes"
	"net/url"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// MaxBytes is the longest text that is parsed. Past this or any limit below, it is left as it was written.
const MaxBytes = 64 << 10

const (
	maxDepth = 32
	maxNodes = 20_000
	// maxLinkBytes is for all links together, since each use of a reference repeats its address.
	maxLinkBytes = 4 * MaxBytes
	// maxCells is checked before parsing, which pads every row of a table to the width of its header.
	maxCells = 100_000
	// maxMarks is how many brackets and marks of nesting a paragraph may have. Parsing takes their square.
	maxMarks = 4000
)

// Document is a parsed text.
type Document struct {
	Blocks        []Element `json:"blocks"`
	LastBlockLine int       `json:"last_block_line" doc:"How many lines come before the last block, or 0. As a text grows, only the rest needs parsing again."`
}

// Element is a part of a document.
type Element struct {
	Tag      string    `json:"tag,omitempty" doc:"The name of an HTML element; checkbox; or plain, for text to show as it is. Absent on a run of text."`
	Text     string    `json:"text,omitempty"`
	Href     string    `json:"href,omitempty" doc:"An http, https or mailto address."`
	Start    *int      `json:"start,omitempty" doc:"The first number of a list."`
	Align    string    `json:"align,omitempty"`
	Checked  bool      `json:"checked,omitempty"`
	Children []Element `json:"children,omitempty"`
}

var parser = goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()

// Parse reads GitHub's dialect of Markdown.
func Parse(written string) Document {
	plain := Document{Blocks: []Element{{Tag: "plain", Text: written}}}
	if len(written) > MaxBytes || tooCostly(written) {
		return plain
	}
	c := converter{source: []byte(written)}
	root := parser.Parse(text.NewReader(c.source))
	document := Document{Blocks: []Element{}}
	for block := root.FirstChild(); block != nil; block = block.NextSibling() {
		if e, shown := c.element(block, 0); shown {
			document.Blocks = append(document.Blocks, e)
			document.LastBlockLine = c.lineAfterBlank(block.Pos())
		}
	}
	if c.overLimit {
		return plain
	}
	return document
}

func tooCostly(written string) bool {
	var lines, columns, marks, cells int
	for line := range strings.Lines(written) {
		if strings.TrimSpace(line) == "" {
			cells += lines * columns
			lines = 0
			columns = 0
			marks = 0
		}
		lines++
		columns = max(columns, strings.Count(line, "|"))
		for _, mark := range []string{"[", "<", ">", "*", "- ", "+ "} {
			marks += strings.Count(line, mark)
		}
		if marks > maxMarks {
			return true
		}
	}
	return cells+lines*columns > maxCells
}

type converter struct {
	source           []byte
	nodes, linkBytes int
	overLimit        bool
}

// lineAfterBlank returns the line of a position if a blank one comes before it, and else 0.
// Without that, what is still to be written could join the block to the one before.
func (c *converter) lineAfterBlank(position int) int {
	before := c.source[:max(position, 0)]
	if gap := before[len(bytes.TrimRight(before, " \t\r\n")):]; bytes.Count(gap, []byte("\n")) < 2 {
		return 0
	}
	return bytes.Count(before, []byte("\n"))
}

func (c *converter) children(parent ast.Node, depth int) (elements []Element) {
	var run strings.Builder // the parser splits text at everything that might have been a mark
	flush := func() {
		if run.Len() > 0 {
			elements = append(elements, Element{Text: run.String()})
			run.Reset()
		}
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if e, shown := c.element(n, depth+1); shown && e.Tag == "" {
			run.WriteString(e.Text)
		} else if shown {
			flush()
			elements = append(elements, e)
		}
	}
	flush()
	return elements
}

var tags = map[ast.NodeKind]string{
	ast.KindParagraph: "p", ast.KindTextBlock: "span", ast.KindBlockquote: "blockquote", ast.KindListItem: "li",
	ast.KindThematicBreak: "hr", ast.KindCodeSpan: "code",
	gfm.KindStrikethrough: "del", gfm.KindTable: "table", gfm.KindTableHeader: "tr", gfm.KindTableRow: "tr",
}

func (c *converter) element(n ast.Node, depth int) (e Element, shown bool) {
	c.nodes++
	if c.nodes > maxNodes || depth > maxDepth || c.linkBytes > maxLinkBytes {
		c.overLimit = true
		return e, false
	}
	switch n := n.(type) {
	case *ast.Text:
		return Element{Text: c.text(n)}, true
	case *ast.String:
		return Element{Text: string(n.Value)}, true
	case *ast.RawHTML:
		return Element{Text: string(n.Segments.Value(c.source))}, true
	case *ast.HTMLBlock:
		e = Element{Tag: "plain", Text: string(n.Lines().Value(c.source))}
		if n.HasClosure() {
			e.Text += string(n.ClosureLine.Value(c.source))
		}
		return e, true
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return Element{Tag: "pre", Text: string(n.Lines().Value(c.source))}, true
	case *ast.AutoLink:
		address := string(n.URL(c.source))
		if n.AutoLinkType == ast.AutoLinkEmail {
			address = "mailto:" + address
		}
		e = c.link(address)
		e.Text = string(n.Label(c.source))
	case *ast.Link:
		return c.labelledLink(n, unescape(n.Destination), depth), true
	case *ast.Image:
		e = c.labelledLink(n, unescape(n.Destination), depth)
		e.Text = "Image: "
		return e, true
	case *ast.Heading:
		e.Tag = "h" + strconv.Itoa(n.Level)
	case *ast.Emphasis:
		e.Tag = "em"
		if n.Level > 1 {
			e.Tag = "strong"
		}
	case *ast.List:
		e.Tag = "ul"
		if n.IsOrdered() {
			e.Tag = "ol"
			e.Start = &n.Start
		}
	case *gfm.TaskCheckBox:
		e.Tag = "checkbox"
		e.Checked = n.IsChecked
	case *gfm.TableCell:
		e.Tag = "td"
		if n.Parent().Kind() == gfm.KindTableHeader {
			e.Tag = "th"
		}
		if n.Alignment != gfm.AlignNone {
			e.Align = n.Alignment.String()
		}
	default:
		e.Tag = tags[n.Kind()]
	}
	e.Children = c.children(n, depth)
	return e, e.Tag != ""
}

func (c *converter) text(n *ast.Text) string {
	if n.IsRaw() {
		return strings.ReplaceAll(string(n.Value(c.source)), "\n", " ")
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		return unescape(n.Value(c.source)) + "\n"
	}
	return unescape(n.Value(c.source))
}

// labelledLink spells out an address that the page cannot lead to, such as a file's, since the label alone may not say which.
func (c *converter) labelledLink(n ast.Node, address string, depth int) Element {
	e := c.link(address)
	e.Children = c.children(n, depth)
	switch label := textOf(e.Children); {
	case label == "":
		e.Children = []Element{{Text: address}}
	case e.Href == "" && address != "" && address != label && address[0] != '#':
		e.Children = append(e.Children, Element{Text: " ("}, Element{Tag: "code", Text: address}, Element{Text: ")"})
	}
	return e
}

func textOf(elements []Element) string {
	var text strings.Builder
	for _, e := range elements {
		text.WriteString(e.Text + textOf(e.Children))
	}
	return text.String()
}

// link returns a span for an address that is neither the web's nor an email's.
func (c *converter) link(address string) Element {
	c.linkBytes += len(address)
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "mailto" && (u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return Element{Tag: "span"}
	}
	return Element{Tag: "a", Href: u.String()}
}

// unescape resolves backslashes and entities. An escaped ampersand begins no entity.
func unescape(written []byte) string {
	parts := bytes.Split(written, []byte(`\&`))
	for i, part := range parts {
		parts[i] = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(part)))
	}
	return string(bytes.Join(parts, []byte("&")))
}
