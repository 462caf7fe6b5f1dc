package disk

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Space returns the size of the file system that has a file, and how much of it this user can still write, in bytes.
func Space(path string) (size, free int64, _ error) {
	dir, err := windows.UTF16PtrFromString(filepath.Dir(path))
	if err != nil {
		return 0, 0, err
	}
	var available, total uint64
	err = windows.GetDiskFreeSpaceEx(dir, &available, &total, nil)
	return int64(total), int64(available), err
}
