package wire

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
)

// Requests holds the provider's requests that have had no reply, each with
// what its codec needs for one. It names them afresh, so that an answer to one
// that was withdrawn can never reach another that reuses its id.
type Requests[T any] struct {
	count int
	open  map[string]openRequest[T] // by ref
	refs  map[string]string         // by id
}

type openRequest[T any] struct {
	id    json.RawMessage
	value T
}

// Add returns a new request's ref.
func (r *Requests[T]) Add(id json.RawMessage, value T) (ref string) {
	if r.open == nil {
		r.open = map[string]openRequest[T]{}
		r.refs = map[string]string{}
	}
	r.count++
	ref = strconv.Itoa(r.count)
	r.open[ref] = openRequest[T]{id, value}
	r.refs[string(id)] = ref
	return ref
}

// Take removes the request that has this ref, if it is still open.
func (r *Requests[T]) Take(ref string) (id json.RawMessage, value T, open bool) {
	request, open := r.open[ref]
	delete(r.open, ref)
	if r.refs[string(request.id)] == ref {
		delete(r.refs, string(request.id))
	}
	return request.id, request.value, open
}

// Ref returns the ref of the open request that has this id, or "".
func (r *Requests[T]) Ref(id json.RawMessage) string { return r.refs[string(id)] }

// Refs returns the refs of the open requests that match, oldest first.
func (r *Requests[T]) Refs(match func(T) bool) (refs []string) {
	for ref, request := range r.open {
		if match(request.value) {
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	return refs
}
