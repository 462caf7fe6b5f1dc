package phrase

import "fmt"

// Count has three digits at most, as in 950, 1.25k, 12.5k and 125M. It never rounds up, so no budget looks reached too soon.
func Count(n int64) string {
	unit, suffix := int64(1), ""
	for _, next := range []string{"k", "M", "B", "T"} {
		if n/unit >= 1000 {
			unit *= 1000
			suffix = next
		}
	}
	step := max(unit/100, 1)
	for n/step >= 1000 {
		step *= 10
	}
	return fmt.Sprintf("%g%s", float64(n/step*step)/float64(unit), suffix)
}

// Dollars is "" for no cost, since that is what a provider which reports none leaves.
func Dollars(cost float64) string {
	switch {
	case cost == 0:
		return ""
	case cost < 0.0001:
		return "<$0.0001"
	case cost < 0.01:
		return fmt.Sprintf("$%.4f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}

// Bytes writes a size in its largest unit.
func Bytes(size int64) string {
	const step = 1024
	if size < step {
		return fmt.Sprint(size, " B")
	}
	scaled := float64(size) / step
	units := []string{"KiB", "MiB", "GiB", "TiB"}
	for scaled >= step && len(units) > 1 {
		scaled /= step
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", scaled, units[0])
}
