// Package bench measures the built binary against a floor that is measured in
// the same run, since only ratios carry over from one machine to another.
package bench
