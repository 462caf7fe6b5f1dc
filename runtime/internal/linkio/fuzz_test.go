package linkio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

func FuzzFramesUp(f *testing.F)   { fuzzFrames[link.Up](f) }
func FuzzFramesDown(f *testing.F) { fuzzFrames[link.Down](f) }

// fuzzFrames gives the reader any bytes as a frame's body. It starts from a full frame of every type, of both directions.
func fuzzFrames[T any](f *testing.F) {
	f.Helper()
	for _, value := range tagged {
		frame := filled(reflect.TypeOf(value)).Interface()
		switch value := frame.(type) {
		case provider.Command:
			frame = link.Command{Number: 1, Command: value}
		case provider.Fact:
			frame = link.Batch{Number: 1, Events: []provider.Event{{From: provider.Speaker{Run: "r"}, Fact: value}}}
		}
		body := written(frame).Bytes()[lengthSize:]
		_, belongs := frame.(T)
		if got, err := decode[T](body); (err == nil) != belongs || belongs && !isAlike(reflect.ValueOf(got), reflect.ValueOf(frame)) {
			f.Errorf("%#v arrived as %#v, %v", frame, got, err)
		}
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		const next = "the next frame"
		whole := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
		if _, err := readFrame[T](bytes.NewReader(whole[:len(whole)-1]), maxFrame); !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, ErrForeign) {
			t.Fatalf("a frame that is cut short is only a break, but gave %v", err)
		}
		stream := bytes.NewBuffer(append(whole, next...))
		frame, err := readFrame[T](stream, maxFrame)
		if stream.String() != next {
			t.Fatalf("it has left %q", stream)
		}
		if err != nil {
			if !errors.Is(err, ErrForeign) {
				t.Fatalf("a whole frame was taken for a break, and would be sent again for ever: %v", err)
			}
			return
		}
		elements, err := inspect(reflect.ValueOf(&frame).Elem())
		if err != nil {
			t.Fatalf("%#v: %v", frame, err)
		}
		if counted := countValues(body); counted < elements {
			t.Fatalf("%d values were counted against the limit, and %#v has %d elements", counted, frame, elements)
		}
		again, err := readFrame[T](written(frame), 0)
		if err != nil || !isAlike(reflect.ValueOf(again), reflect.ValueOf(frame)) {
			t.Fatalf("%#v was sent on, and arrived as %#v, %v", frame, again, err)
		}
	})
}

func written(frame any) *bytes.Buffer {
	var stream bytes.Buffer
	must(writeFrames(&stream, []any{frame}, false))
	return &stream
}

var timeType = reflect.TypeFor[time.Time]()

// filled returns a value in which nothing is zero, but for interfaces.
func filled(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch kind := t.Kind(); {
	case t == timeType:
		v.Set(reflect.ValueOf(time.Unix(2_000_000_000, 500_000_000)))
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if value.CanSet() && field.Tag.Get("json") != "-" {
				value.Set(filled(field.Type))
			}
		}
	case kind == reflect.Slice:
		v.Set(reflect.Append(v, filled(t.Elem()), filled(t.Elem())))
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(filled(t.Key()), filled(t.Elem()))
	case kind == reflect.Pointer:
		v.Set(filled(t.Elem()).Addr())
	case kind == reflect.String:
		v.SetString("text")
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind != reflect.Interface:
		v.Set(reflect.ValueOf(7).Convert(t))
	}
	return v
}

// partsOf returns what a value directly holds. A map's parts are in the order of their keys.
func partsOf(v reflect.Value) (parts []reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				parts = append(parts, value)
			}
		}
	case reflect.Slice:
		for _, element := range v.Seq2() {
			parts = append(parts, element)
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
		for _, key := range keys {
			parts = append(parts, key, v.MapIndex(key))
		}
	case reflect.Interface, reflect.Pointer:
		if !v.IsNil() {
			parts = append(parts, v.Elem())
		}
	}
	return parts
}

// inspect counts the elements of all lists and maps, but for bytes. It refuses a type that a receiver's switch would miss, such as a pointer.
func inspect(v reflect.Value) (elements int, _ error) {
	switch kind := v.Kind(); {
	case kind == reflect.Interface && !v.IsNil():
		if !slices.ContainsFunc(tagged, func(known any) bool { return reflect.TypeOf(known) == v.Elem().Type() }) {
			return 0, fmt.Errorf("no link has a %s", v.Elem().Type())
		}
	case kind == reflect.Map, kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		elements = v.Len()
	}
	for _, part := range partsOf(v) {
		within, err := inspect(part)
		if err != nil {
			return 0, err
		}
		elements += within
	}
	return elements, nil
}

// isAlike is DeepEqual, less what a link does not keep: whether an empty list is nil, and a time's zone and last digits.
func isAlike(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	switch kind := a.Kind(); {
	case a.Type() != b.Type():
		return false
	case a.Type() == timeType:
		return a.Interface().(time.Time).Sub(b.Interface().(time.Time)).Abs() < time.Millisecond
	case a.CanFloat():
		return a.Float() == b.Float() || math.IsNaN(a.Float()) && math.IsNaN(b.Float())
	case slices.Contains([]reflect.Kind{reflect.Struct, reflect.Slice, reflect.Map, reflect.Interface, reflect.Pointer}, kind):
		return slices.EqualFunc(partsOf(a), partsOf(b), isAlike)
	}
	return a.Equal(b)
}
