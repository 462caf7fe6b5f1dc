package linkio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"runtime"

	"github.com/reeve-runtime/reeve/actors/link"
)

const (
	// maxFrame is far more than a line of max_line_bytes becomes, in bytes.
	maxFrame = 1 << 30
	// maxValues is how many one frame of another machine's may have. Each can take a hundred times its size once it is decoded.
	maxValues = 1 << 21
	// maxReserved is how much room a frame gets before its bytes have come.
	maxReserved = 1 << 20
	// minCollected is the size from which a frame's body is worth a collection, in bytes.
	minCollected = 8 << 20
	// maxJoined is how many bytes of frames can be waiting for another to share their write.
	maxJoined  = 1 << 20
	lengthSize = 4
)

// greeting is the one thing that no version may change: a name, and then the version in four bytes.
const greeting = "reeve-link"

// WriteOne writes a value that is no part of a link, and may come before one.
func WriteOne(stream io.Writer, value any) error {
	return writeFrames(stream, []any{value}, true)
}

// ReadOne reads what WriteOne wrote, and nothing after it. limit is as in Conn.
func ReadOne[T any](stream io.Reader, limit int) (value T, _ error) {
	if err := readGreeting(stream); err != nil {
		return value, err
	}
	return readFrame[T](stream, limit)
}

// writeFrames puts small frames in one call. It adds none to a large one, which would be copied to make room.
func writeFrames(stream io.Writer, frames []any, greets bool) error {
	var encoded bytes.Buffer
	if greets {
		encoded.Write(binary.BigEndian.AppendUint32([]byte(greeting), link.Version))
	}
	encoder, _ := modes()
	for _, frame := range frames {
		if encoded.Len() > maxJoined {
			if _, err := encoded.WriteTo(stream); err != nil {
				return err
			}
		}
		start := encoded.Len()
		encoded.Write(make([]byte, lengthSize))
		must(encoder.MarshalToBuffer(frame, &encoded)) // frames are plain data
		binary.BigEndian.PutUint32(encoded.Bytes()[start:], uint32(encoded.Len()-start-lengthSize))
	}
	_, err := encoded.WriteTo(stream)
	return err
}

func readFrame[T any](stream io.Reader, limit int) (frame T, _ error) {
	size, err := readNumber(stream)
	if err != nil {
		return frame, err
	}
	if uint64(size) > uint64(cmp.Or(limit, maxFrame)) {
		return frame, fmt.Errorf("%w: a frame has %d bytes", ErrForeign, size)
	}
	body, err := readBody(stream, int(size), limit == 0)
	if err != nil {
		return frame, err
	}
	if limit > 0 && size > maxValues && countValues(body) > maxValues {
		return frame, fmt.Errorf("%w: a frame has over %d values", ErrForeign, maxValues)
	}
	frame, err = decode[T](body)
	if err != nil {
		return frame, fmt.Errorf("%w: %w", ErrForeign, err)
	}
	if size >= minCollected {
		runtime.GC() // or the body would still take up memory while its content is copied for the store
	}
	return frame, nil
}

// readBody makes room for a large frame of another machine's only once a quarter of it has come.
func readBody(stream io.Reader, size int, isTrusted bool) (_ []byte, err error) {
	var start []byte
	if !isTrusted && size > maxReserved {
		start, err = readBody(stream, size/4, false)
		if err != nil {
			return nil, err
		}
	}
	body := make([]byte, size)
	copy(body, start)
	_, err = io.ReadFull(stream, body[len(start):])
	return body, err
}

// countValues goes from the head of each CBOR value to the next. The library limits only how many one list has.
func countValues(body []byte) (values int) {
	const byteString, textString, firstWidth, lastWidth = 2, 3, 24, 27
	for ; len(body) > 0; values++ {
		major := body[0] >> 5
		argument := uint64(body[0] & 0x1f)
		body = body[1:]
		if argument >= firstWidth && argument <= lastWidth {
			width := min(1<<(argument-firstWidth), len(body))
			argument = binary.BigEndian.Uint64(append(make([]byte, 8-width, 8), body[:width]...))
			body = body[width:]
		} else if argument > lastWidth { // it is in pieces, each with a head
			continue
		}
		if major == byteString || major == textString {
			body = body[min(argument, uint64(len(body))):]
		}
	}
	return values
}

func readGreeting(stream io.Reader) error {
	name := make([]byte, len(greeting))
	if _, err := io.ReadFull(stream, name); err != nil {
		return err
	}
	if string(name) != greeting {
		return fmt.Errorf("%w: what is at its other end is not Reeve", ErrForeign)
	}
	version, err := readNumber(stream)
	if err == nil && version != link.Version {
		return fmt.Errorf("%w: its other end has version %d, and this Reeve has version %d", ErrForeign, version, link.Version)
	}
	return err
}

func readNumber(stream io.Reader) (uint32, error) {
	var number [lengthSize]byte
	_, err := io.ReadFull(stream, number[:])
	return binary.BigEndian.Uint32(number[:]), err
}
