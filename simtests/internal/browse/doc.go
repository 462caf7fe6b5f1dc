// Package browse drives Chromium and Firefox for tests, as a person's mouse and keyboard would.
// It knows nothing of Reeve.
package browse
