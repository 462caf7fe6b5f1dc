//go:build live && !linux

package live

import "testing"

func TestPlatform(t *testing.T) {
	t.Fatal("the live suite needs Linux, whose network namespaces keep real providers off the network")
}
