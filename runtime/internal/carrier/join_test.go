package carrier

import (
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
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
		strings.Replace(clean, "far", "%zz", 1): "altered", strings.Replace(clean, example.Pin, strings.ToUpper(example.Pin), 1): "altered",
		strings.Replace(clean, ":7374", ":0", 1): "altered", strings.Replace(clean, ":7374", ":65536", 1): "altered",
	} {
		if _, err := ParseJoin(text); err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), example.Secret) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

var (
	pinForm  = regexp.MustCompile(`^[0-9a-f]{64}$`)
	hostName = regexp.MustCompile(`^[\w.-]+$`)
)

// FuzzJoin holds that any text is refused without being quoted, or else can be used, and that all which a daemon can make is read back.
func FuzzJoin(f *testing.F) {
	f.Add(example.String(), "laptop.example.com", uint16(7374), "far", uint8(20))
	f.Add(" '"+example.String()+"'\n", "fe80::1%eth0", uint16(1), "a_b-0", uint8(0))
	f.Add(example.String()[:60], "192.0.2.1", uint16(65535), "0", uint8(255))
	f.Fuzz(func(t *testing.T, text, host string, port uint16, name string, wrapAt uint8) {
		if join, err := ParseJoin(text); err == nil {
			_, digits, _ := net.SplitHostPort(join.Address)
			if number, err := strconv.ParseUint(digits, 10, 16); err != nil || number == 0 || !pinForm.MatchString(join.Pin) || record.CheckWorkerName(join.Name) != nil {
				t.Errorf("%q gave %#v, which can reach no daemon", text, join)
			}
		} else if join != (Join{}) || strings.Contains(err.Error(), example.Secret[:6]) {
			t.Errorf("%q gave %#v, %v", text, join, err)
		}

		address, err := netip.ParseAddr(host)
		isHost := hostName.MatchString(host) || err == nil && (address.Zone() == "" || hostName.MatchString(address.Zone()))
		if !isHost || port == 0 || record.CheckWorkerName(name) != nil {
			return
		}
		made := Join{Address: net.JoinHostPort(host, strconv.Itoa(int(port))), Pin: example.Pin, Name: name, Secret: example.Secret}
		printed := made.String()
		at := int(wrapAt) % len(printed)
		if got, err := ParseJoin(printed[:at] + "\r\n" + printed[at:]); got != made || err != nil {
			t.Errorf("%#v was read as %#v, %v", made, got, err)
		}
		if _, err := ParseJoin(printed[:at]); err == nil {
			t.Errorf("%q was taken for all of %q", printed[:at], printed)
		}
	})
}
