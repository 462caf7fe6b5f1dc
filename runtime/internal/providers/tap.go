package providers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// tapSuffix ends the name of each session's transcript, in the data directory.
// Only the linker sets it, when the live suite records. Without it, there is no tap.
var tapSuffix string

// tokenPlaceholder stands for the token of Reeve's tools.
const tokenPlaceholder = "TOKEN"

// tap writes down what a codec is given and what it writes, as package transcript reads it.
type tap struct {
	provider.Codec
	path  string
	token string
}

func tapped(codec provider.Codec, open provider.Open, dataDir string) provider.Codec {
	if tapSuffix == "" {
		return codec
	}
	return tap{Codec: codec, path: filepath.Join(dataDir, open.Session+tapSuffix), token: open.Tools.Token}
}

func (t tap) Encode(command provider.Command) provider.Step {
	step := t.Codec.Encode(command)
	fields, err := json.Marshal(command)
	must(err)
	t.note("! "+reflect.TypeOf(command).Name(), fields, step)
	return step
}

func (t tap) Decode(line []byte) (provider.Step, error) {
	step, err := t.Codec.Decode(line)
	mark := "<"
	if err != nil {
		mark = "?"
	}
	t.note(mark, line, step)
	return step, err
}

// note opens the file each time, since nothing tells a codec that its session is over.
func (t tap) note(mark string, given []byte, step provider.Step) {
	text := fmt.Appendf(nil, "%s %s\n", mark, given)
	for _, line := range step.Lines {
		text = fmt.Appendf(text, "> %s\n", line)
	}
	if t.token != "" {
		text = bytes.ReplaceAll(text, []byte(t.token), []byte(tokenPlaceholder))
	}
	file, err := os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(err)
	_, err = file.Write(text)
	must(err)
	must(file.Close())
}

// must fails the session, and so its test, rather than leave a gap in the recording.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
