package screen

import "fmt"

// Scroll returns how far a key moves rows of which a page is shown, or 0 if it is not one that does.
func Scroll(key string, page int) int {
	switch key {
	case "up":
		return -1
	case "down":
		return 1
	case "pgup":
		return -max(page-1, 1)
	case "pgdown":
		return max(page-1, 1)
	}
	return 0
}

// Window is the part of a list that is shown.
type Window struct{ Top int }

// Clamp keeps it within the list, and returns where it ends.
func (w *Window) Clamp(length, height int) (end int) {
	w.Top = max(min(w.Top, length-height), 0)
	return min(w.Top+height, length)
}

// Reveal moves it as little as will show one row.
func (w *Window) Reveal(row, height int) { w.Top = min(max(w.Top, row-height+1), row) }

// Place says which rows it has, or gives "" if that is all of them.
func (w *Window) Place(length, height int) string {
	if length <= height {
		return ""
	}
	return fmt.Sprintf("%d-%d of %d", w.Top+1, min(w.Top+height, length), length)
}
