package wire

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

type message struct {
	Kind    string          `json:"kind"`
	Params  json.RawMessage `json:"params"`
	Content struct {
		Text string `json:"text"`
	} `json:"content"`
}

// What a codec is given is valid UTF-8. It may go on with a line in which only a field has the wrong type.
func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`{"kind":"a","params":{"b":[1,2e9,null]},"content":{"text":"\u00e9\ud83d\ude00\ud83d\n"}}`,
		`{"content":[{"text":1}],"kind":"after the wrong type"}`, `{"kind":"a"} x`, `{"params":[1,]}`, `{"kind":"\x"}`, "{\"params\":\"\t\"}",
		`{"params":` + strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20) + `}`,
		`{"kind":"\\\"` + strings.Repeat("]", maxDepth) + `\\","params":` + strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth) + `}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var got, want message
		buffer := bytes.Clone(line)
		gotErr, wantErr := Unmarshal(buffer, &got), json.Unmarshal(line, &want)
		clear(buffer) // nothing may refer to it
		if utf8.Valid(line) && ((gotErr == nil) != (wantErr == nil) || gotErr == nil && !reflect.DeepEqual(got, want) || json.Valid(line) && got.Kind != want.Kind) {
			t.Errorf("got %+v, %v; want %+v, %v", got, gotErr, want, wantErr)
		}
	})
}

func TestOnlyTheExactNameOfAnInputCounts(t *testing.T) {
	for _, name := range []string{`Kind`, `KIND`, `\u212aind`, `kind\u0000`, `kind `, `\u0000kind`} {
		var got message
		if err := UnmarshalInput([]byte(`{"kind":"real","`+name+`":"decoy"}`), &got); err != nil || got.Kind != "real" {
			t.Errorf("beside %s, the kind is %q: %v", name, got.Kind, err)
		}
	}
	var got message
	if err := UnmarshalInput([]byte(`{"\u006bind":"escaped"}`), &got); err != nil || got.Kind != "escaped" {
		t.Errorf("under an escaped name, the kind is %q: %v", got.Kind, err)
	}
}
