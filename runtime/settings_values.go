package runtime

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/reeve-runtime/reeve/actors/record"
)

type duration struct{ time.Duration }

func (d *duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = ParseDuration(string(text))
	if err != nil {
		return unstable.NewParserError(text, "%v", err) // a plain error about a number would lose its line
	}
	return nil
}

type durationOrZero struct{ given *time.Duration }

func (d *durationOrZero) UnmarshalText(text []byte) error {
	var positive duration
	d.given = &positive.Duration
	if zero, err := time.ParseDuration(string(text)); err == nil && zero == 0 {
		return nil
	}
	return positive.UnmarshalText(text)
}

var wholeDays = regexp.MustCompile(`^(\d{1,5})d(.*)$`)

// ParseDuration reads a positive duration as Go writes one, such as 1h30m, which may start with whole days, as in 3d.
func ParseDuration(text string) (time.Duration, error) {
	days, rest := 0, text
	if match := wholeDays.FindStringSubmatch(text); match != nil {
		days, _ = strconv.Atoi(match[1]) // five digits at most
		rest = "0s" + match[2]
	}
	d, err := time.ParseDuration(rest)
	d += time.Duration(days) * 24 * time.Hour
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a positive duration with a unit, such as \"30s\", \"2h\" or \"3d\"", text)
	}
	return d, nil
}

type webAddress struct{ text string }

func (a *webAddress) UnmarshalText(text []byte) error {
	a.text = string(text)
	if err := checkPublicURL(a.text); err != nil {
		return unstable.NewParserError(text, "%v", err)
	}
	return nil
}

type mode struct{ record.Mode }

func (m *mode) UnmarshalText(text []byte) error {
	m.Mode = record.Mode(text)
	if err := m.Check(); err != nil {
		return unstable.NewParserError(text, "%v", err)
	}
	return nil
}

type count struct{ n int }

func (c *count) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 0, 0)
	c.n = int(n)
	if err != nil || n <= 0 {
		return unstable.NewParserError(text, "%s is not a positive whole number", text)
	}
	return nil
}

type size struct{ bytes int64 }

// minSize catches a number that was meant to have a unit.
const minSize = 1 << 20

var sizeText = regexp.MustCompile(`(?i)^(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?$`)

// UnmarshalText takes K, M, G and T for powers of 1,024, with or without an iB or a B, as container engines do.
func (s *size) UnmarshalText(text []byte) error {
	if match := sizeText.FindStringSubmatch(strings.ReplaceAll(string(text), "_", "")); match != nil {
		number, _ := strconv.ParseFloat(match[1], 64) // one too large is infinite
		powers := map[string]int{"k": 10, "m": 20, "g": 30, "t": 40}
		s.bytes = int64(min(math.Ldexp(number, powers[strings.ToLower(match[2])]), 1<<62))
	}
	if s.bytes < minSize {
		return unstable.NewParserError(text, "%s is not a size of 1 MiB or more, such as \"512MiB\" or \"8GiB\"", text)
	}
	return nil
}
