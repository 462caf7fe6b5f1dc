package persistence

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"
)

// pattern finds a word in any case, eight places at a time. Libraries look for a word's first letter,
// which in prose is everywhere, and are then too slow for a history of gigabytes.
//
// It misses the few forms of a letter that differ in size from the word's own, such as the Kelvin sign for k.
type pattern struct {
	word   []byte
	probes [3]probe
}

// probe is one byte of the word, repeated eight times, without the bits in which its cases differ.
type probe struct {
	offset      int
	mask, value uint64
}

const (
	lanes    = 8
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// newPattern takes valid UTF-8 that is not empty.
func newPattern(word string) *pattern {
	p := &pattern{word: []byte(word)}
	varying := make([]byte, len(word))
	var lastBytes []int // which tell letters apart, where first bytes tell only scripts
	for at, r := range word {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			if utf8.RuneLen(other) == utf8.RuneLen(r) {
				for i, b := range []byte(string(other)) {
					varying[at+i] |= b ^ word[at+i]
				}
			}
		}
		lastBytes = append(lastBytes, at+utf8.RuneLen(r)-1)
	}
	for i := range p.probes {
		at := lastBytes[i*(len(lastBytes)-1)/(len(p.probes)-1)]
		p.probes[i] = probe{offset: at, mask: lowBits * uint64(^varying[at]), value: lowBits * uint64(word[at]&^varying[at])}
	}
	return p
}

// differences has a zero byte for each of eight places at which the word could begin.
func (p probe) differences(text []byte) uint64 {
	return binary.LittleEndian.Uint64(text[p.offset:])&p.mask ^ p.value
}

// index returns where the first match begins, or -1.
func (p *pattern) index(text []byte) int {
	at := 0
	size := len(p.word)
	first := p.probes[0]
	middle := p.probes[1]
	last := p.probes[2]
	for ; at+size+lanes <= len(text); at += lanes {
		rest := text[at:]
		differ := first.differences(rest) | middle.differences(rest) | last.differences(rest)
		for zeros := (differ - lowBits) &^ differ & highBits; zeros != 0; zeros &= zeros - 1 {
			if lane := bits.TrailingZeros64(zeros) / lanes; bytes.EqualFold(rest[lane:lane+size], p.word) {
				return at + lane
			}
		}
	}
	for ; at+size <= len(text); at++ {
		if bytes.EqualFold(text[at:at+size], p.word) {
			return at
		}
	}
	return -1
}
