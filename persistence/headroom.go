package persistence

import "os"

const (
	// headroomSize is how much of the file is written ahead of its last page, in bytes.
	headroomSize = 256 << 10
	// floodGrowth is a commit's growth that would use the headroom up too soon for it to pay.
	floodGrowth = headroomSize / 8
)

// headroom keeps zeros written past the store's last page. bbolt leaves a hole there, and a sync
// that fills one must also wait for the file system to record the new blocks.
type headroom struct {
	file    *os.File
	used    int64 // the end of the last page
	written int64
}

// keep is for the start of a write transaction. A failure costs only time.
func (h *headroom) keep(used int64) {
	growth := used - h.used
	h.used = used
	if growth > floodGrowth || h.written >= used+floodGrowth {
		return
	}
	info, err := h.file.Stat()
	if err != nil {
		return
	}
	from := max(h.written, used)
	h.written = min(used+headroomSize, info.Size())
	_, _ = h.file.WriteAt(make([]byte, max(h.written-from, 0)), from)
}
