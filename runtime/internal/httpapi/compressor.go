package httpapi

import (
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
)

const (
	// gzipHeader has no name, time or flag.
	gzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
	// recentSize is the most that flate can look back at from one write to the next.
	recentSize = 8 << 10
)

// compressor writes gzip, and keeps only the last few bytes between writes. A gzip.Writer
// would hold 1.2 MB for as long as a stream lasts, and a stateless one could not shorten what each event repeats.
type compressor struct {
	to        io.Writer
	begun     bool
	recent    []byte
	sum, size uint32
}

// Write holds nothing back.
func (c *compressor) Write(part []byte) (int, error) {
	if err := c.deflate(part, false); err != nil {
		return 0, err
	}
	c.sum = crc32.Update(c.sum, crc32.IEEETable, part)
	c.size += uint32(len(part))
	c.recent = append(c.recent, last(part, recentSize)...)
	c.recent = append(c.recent[:0], last(c.recent, recentSize)...)
	return len(part), nil
}

func last(all []byte, size int) []byte { return all[max(len(all)-size, 0):] }

func (c *compressor) Close() error {
	if err := c.deflate(nil, true); err != nil {
		return err
	}
	return binary.Write(c.to, binary.LittleEndian, [...]uint32{c.sum, c.size})
}

func (c *compressor) deflate(part []byte, isLast bool) error {
	if !c.begun {
		c.begun = true
		if _, err := io.WriteString(c.to, gzipHeader); err != nil {
			return err
		}
	}
	return flate.StatelessDeflate(c.to, part, isLast, c.recent)
}
