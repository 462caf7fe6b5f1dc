package carrier

import (
	"strings"
	"testing"
)

var example = Join{Address: "[::1]:7374", Pin: strings.Repeat("0a", 32), Name: "far", Secret: "SECRETSECRET"}

func TestAJoinStringIsReadAsPeopleKeepIt(t *testing.T) {
	clean := example.String()
	for _, text := range []string{clean, "\ufeff" + clean + "\r\n", " '" + clean + "'\n", "\u201c" + clean + "\u201d", clean[:50] + "\n  " + clean[50:], clean + "\u00a0"} {
		if got, err := ParseJoin(text); got != example || err != nil {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
	for text, words := range map[string]string{
		"": "no join string", "REEVE_JOIN=" + clean: "no join string", "r\x00e\x00": "UTF-16",
		clean[:len(clean)-1]: "cut short", clean + clean: "altered", clean + "#note": "altered", strings.Replace(clean, ":7374", "", 1): "altered",
		strings.Replace(clean, "far", "%zz", 1): "altered",
	} {
		if _, err := ParseJoin(text); err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), example.Secret) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func FuzzJoin(f *testing.F) {
	f.Add(example.String())
	f.Fuzz(func(t *testing.T, text string) {
		if join, err := ParseJoin(text); err == nil {
			if again, err := ParseJoin(join.String()); again != join || err != nil {
				t.Errorf("%+v was read again as %+v, %v", join, again, err)
			}
		}
	})
}
