//go:build live && !linux

package operations

import "testing"

func TestPlatform(t *testing.T) {
	t.Fatal("these tests need Linux, for its network and mount namespaces")
}
