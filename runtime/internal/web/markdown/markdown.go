// Package markdown turns an agent's text into elements that are safe to show.
// It produces data and never HTML: markup in the text stays text, an image
// becomes a link, and a link leads only to the web or to an email address.
package markdown

import (
	"bytes"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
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

var gfmParser = sync.OnceValue(func() parser.Parser { return parser.New(parser.WithExtensions(extension.NewGFMParser())) })

// Parse reads GitHub's dialect of Markdown.
func Parse(written string) Document {
	plain := Document{Blocks: []Element{{Tag: "plain", Text: written}}}
	if len(written) > MaxBytes || tooCostly(written) {
		return plain
	}
	c := converter{source: []byte(written)}
	root := gfmParser().Parse(c.source)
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
		if n.Kind() == gfm.KindTableBody {
			elements = append(elements, c.children(n, depth)...)
		} else if e, shown := c.element(n, depth+1); shown && e.Tag == "" {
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
	ast.KindBlockquote: "blockquote", ast.KindListItem: "li", ast.KindThematicBreak: "hr", ast.KindEmphasis: "em", ast.KindStrong: "strong",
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
	case *ast.RawHTML:
		return Element{Text: n.Value.Str(c.source)}, true
	case *ast.HTMLBlock:
		return Element{Tag: "plain", Text: n.Value.Str(c.source)}, true
	case *ast.CodeBlock:
		return Element{Tag: "pre", Text: n.Value.Str(c.source)}, true
	case *ast.CodeSpan:
		return Element{Tag: "code", Children: []Element{{Text: n.Value.Value(c.source)}}}, true
	case *ast.Paragraph:
		return c.paragraph(n, depth), true
	case *ast.AutoLink:
		e = c.link(n.Destination.Str(c.source))
		e.Text = n.Label.Str(c.source)
	case *ast.Link:
		return c.labelledLink(n, n.Destination.Value(c.source), depth), true
	case *ast.Image:
		e = c.labelledLink(n, n.Destination.Value(c.source), depth)
		e.Text = "Image: "
		return e, true
	case *ast.Heading:
		e.Tag = "h" + strconv.Itoa(n.Level)
	case *ast.List:
		e.Tag = "ul"
		if n.IsOrdered() {
			e.Tag = "ol"
			e.Start = &n.Start
		}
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
	if n.SoftLineBreak() || n.HardLineBreak() {
		return n.Value.Value(c.source) + "\n"
	}
	return n.Value.Value(c.source)
}

// paragraph gives a span in a list that has no blank lines. The first of a task begins with its checkbox.
func (c *converter) paragraph(n *ast.Paragraph, depth int) Element {
	e := Element{Tag: "p", Children: c.children(n, depth)}
	if list, isInList := n.Parent().Parent().(*ast.List); isInList && list.IsTight {
		e.Tag = "span"
	}
	if status, isTask := extension.TaskStatusOf(n.Parent()); isTask && n.PreviousSibling() == nil {
		e.Children = slices.Insert(e.Children, 0, Element{Tag: "checkbox", Checked: status == extension.TaskStatusCompleted})
	}
	return e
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
