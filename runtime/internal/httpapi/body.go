package httpapi

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
)

type humaContext = huma.Context

// jsonContext also reads every body as JSON, whatever curl -d has labelled it.
type jsonContext struct{ humaContext }

func (c jsonContext) Unwrap() huma.Context { return c.humaContext }

func (c jsonContext) Header(name string) string {
	if name == "Content-Type" {
		return "application/json"
	}
	return c.humaContext.Header(name)
}

func (c jsonContext) SetStatus(status int) {
	switch status {
	case http.StatusBadRequest, http.StatusRequestTimeout, http.StatusInternalServerError: // a body that could not be read
		status = statuses[record.Invalid]
	}
	c.humaContext.SetStatus(status)
}

// BodyReader fails at the end of a body that decoding would alter.
func (c jsonContext) BodyReader() io.Reader { return &checkedBody{source: c.humaContext.BodyReader()} }

type checkedBody struct {
	source io.Reader
	read   bytes.Buffer // as bounded as the reading is
}

func (b *checkedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.read.Write(p[:n])
	if errors.Is(err, io.EOF) {
		err = cmp.Or(clerk.CheckEncoding(b.read.Bytes()), err)
	}
	return n, err
}
