package process

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"
)

const (
	// A read takes what the pipe holds. The buffer starts small, since most
	// sessions are quiet, and doubles whenever a read fills it.
	minRead = 4 << 10
	maxRead = 256 << 10
	// floodRead is half of a usual pipe. A read so large shows that the provider writes faster than we commit.
	floodRead = 32 << 10
	// maxCredit is more than any session grants.
	maxCredit = 64
)

// output reads a provider's lines, one batch for each credit.
type output struct {
	maxLine int
	credits chan struct{}
	closed  <-chan struct{}
}

func newOutput(maxLine int, closed <-chan struct{}) *output {
	return &output{maxLine: maxLine, credits: make(chan struct{}, maxCredit), closed: closed}
}

func (o *output) credit() {
	select {
	case o.credits <- struct{}{}:
	default:
	}
}

// read delivers lines until the stream ends or the process is closed. An error is a line that is too long.
func (o *output) read(r io.Reader, deliver func(lines [][]byte)) error {
	buffer := make([]byte, minRead)
	var partial unfinished
	for ended := false; !ended; {
		select {
		case <-o.credits:
		case <-o.closed:
			return nil
		}
		var (
			lines   [][]byte
			tooLong bool
		)
		for len(lines) == 0 && !ended && !tooLong {
			n, err := r.Read(buffer)
			ended = err != nil
			lines, tooLong = o.split(&partial, buffer[:n], ended)
			if n == len(buffer) && n < maxRead {
				buffer = make([]byte, 2*n)
			}
		}
		if len(lines) > 0 {
			deliver(lines)
		}
		if tooLong {
			return fmt.Errorf("wrote a line longer than max_line_bytes, which is %d", o.maxLine)
		}
	}
	return nil
}

// split returns the lines that fresh completes, and leaves the rest in partial.
// Searching only what is fresh keeps a long line linear in its length.
func (o *output) split(partial *unfinished, fresh []byte, final bool) (lines [][]byte, tooLong bool) {
	end := len(fresh)
	if !final {
		end = bytes.LastIndexByte(fresh, '\n') + 1
	}
	if end > 0 || final {
		for line := range bytes.Lines(partial.finish(fresh[:end])) {
			line = bytes.TrimSpace(line)
			if len(line) > o.maxLine {
				return lines, true
			}
			line = withoutEscapes(line)
			if !utf8.Valid(line) {
				lines = append(lines, bytes.ToValidUTF8(line, []byte("\ufffd"))) // parts of it are passed on as they are
			} else if len(line) > 0 {
				lines = append(lines, line)
			}
		}
	}
	partial.add(fresh[end:])
	return lines, partial.size > o.maxLine
}

// unfinished is the start of a line. It is kept in blocks, since one slice that
// grew would leave its earlier copies behind, at three times the line in memory.
type unfinished struct {
	blocks [][]byte
	size   int
}

func (u *unfinished) add(data []byte) {
	for len(data) > 0 {
		last := len(u.blocks) - 1
		if last < 0 || len(u.blocks[last]) == cap(u.blocks[last]) {
			u.blocks = append(u.blocks, make([]byte, 0, min(u.size+len(data), maxRead)))
			last++
		}
		n := min(len(data), cap(u.blocks[last])-len(u.blocks[last]))
		u.blocks[last] = append(u.blocks[last], data[:n]...)
		u.size += n
		data = data[n:]
	}
}

// finish returns a copy of it all with end after it, and is then empty.
func (u *unfinished) finish(end []byte) []byte {
	whole := bytes.Join(append(u.blocks, end), nil)
	*u = unfinished{}
	return whole
}
