package hub

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
)

// certificateOf makes the daemon's key if it has none. Workers pin that, so the certificate need say nothing, and is made afresh.
func certificateOf(dir datadir.Dir) (tls.Certificate, error) {
	text, err := os.ReadFile(dir.Path(datadir.WorkersKey))
	if errors.Is(err, fs.ErrNotExist) {
		seed := make([]byte, ed25519.SeedSize)
		rand.Read(seed)
		text = hex.AppendEncode(nil, seed)
		err = dir.Save(datadir.WorkersKey, text)
	}
	if err != nil {
		return tls.Certificate{}, err
	}
	seed, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(seed) != ed25519.SeedSize {
		return tls.Certificate{}, fmt.Errorf("%s is damaged: remove it, and add each worker again", dir.Path(datadir.WorkersKey))
	}
	key, blank := ed25519.NewKeyFromSeed(seed), &x509.Certificate{}
	encoded, err := x509.CreateCertificate(rand.Reader, blank, blank, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(encoded)
	return tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key, Leaf: leaf}, err
}
