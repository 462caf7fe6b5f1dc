//go:build race

package rig

// The binary under test is checked for races whenever the tests are.
var buildFlags = []string{"-race"}
