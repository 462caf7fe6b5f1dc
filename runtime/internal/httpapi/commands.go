package httpapi

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/reeve-runtime/reeve/actors/record"
)

// submit gives the ledger a command and waits for its outcome, even if the
// client has gone: the command takes effect either way.
func (s *server) submit(cmd record.Command) (record.Reply, error) {
	type outcome struct {
		reply record.Reply
		err   error
	}
	done := make(chan outcome, 1)
	s.Tree.Submit(cmd, func(reply record.Reply, err error) { done <- outcome{reply, err} })
	select {
	case o := <-done:
		return o.reply, o.err
	case <-s.Stopped:
	}
	select {
	case o := <-done: // it was the tree's last act
		return o.reply, o.err
	default:
		return record.Reply{}, errStopped
	}
}

// Keyed is the header of a request that creates.
type Keyed struct {
	Key string `header:"Idempotency-Key" maxLength:"255" doc:"Repeating a request with the same key gives the first one's record."`
}

// once runs do, unless a request with this key has already succeeded. A key is
// private to its scope, and do must put the Idempotency in its command.
func (s *server) once(scope string, keyed Keyed, body any, do func(record.Idempotency) (record.Reply, error)) (record.Reply, error) {
	if keyed.Key == "" {
		return do(record.Idempotency{})
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return record.Reply{}, err
	}
	key, fingerprint := sha256.Sum256([]byte(scope+"\x00"+keyed.Key)), sha256.Sum256(encoded)
	idempotency := record.Idempotency{Key: hex.EncodeToString(key[:]), Fingerprint: hex.EncodeToString(fingerprint[:])}

	lock := &s.keyLocks[key[0]]
	lock.Lock()
	defer lock.Unlock()
	switch receipt, err := s.Store.Receipt(idempotency.Key); {
	case err != nil:
		return record.Reply{}, err
	case receipt == nil:
		return do(idempotency)
	case receipt.Idempotency != idempotency:
		return record.Reply{}, record.Invalid.Errorf("this Idempotency-Key was used with a different body: use a new key")
	default:
		return receipt.Reply, nil
	}
}
