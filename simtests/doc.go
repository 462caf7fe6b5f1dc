// Package simtests runs the simulator: every scenario in testdata under many
// schedules, and random scripts. docs/simulation.md is its manual.
package simtests
