package providers

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

func TestAMirrorIsWidenedForWhatSettingsNameAboveIt(t *testing.T) {
	home := t.TempDir()
	paths := func(names ...string) []string {
		for i, name := range names {
			names[i] = filepath.FromSlash(name)
		}
		return names
	}
	m := profile.Mirror{
		Of: filepath.Join(home, ".pi", "agent"), Linked: paths("skills"), Shared: paths("sessions"), Logins: paths("auth.json"),
		Copied: map[string]string{"settings.json": "anywhere"},
	}
	if whole, within := widen(m); !reflect.DeepEqual(whole, m) || within != "." {
		t.Errorf("with nothing above it, it became %q in %+v", within, whole)
	}

	m.Linked = entriesNamedIn(`{"packages": ["../../kit"], "prompt": "./my.txt", "hook": "scripts/check"}`)
	want := profile.Mirror{
		Of: home, Linked: paths("kit", ".pi/agent/my.txt", ".pi/agent/scripts"), Shared: paths(".pi/agent/sessions"), Logins: paths(".pi/agent/auth.json"),
		Copied: map[string]string{filepath.FromSlash(".pi/agent/settings.json"): "anywhere"},
	}
	if whole, within := widen(m); !reflect.DeepEqual(whole, want) || within != filepath.FromSlash(".pi/agent") {
		t.Errorf("it became %q in %+v, want %+v", within, whole, want)
	}
}
