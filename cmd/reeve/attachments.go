package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
)

func attachFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "attach", nil, "send this `file` with the prompt: an image, a PDF or text; may be repeated")
}

func readAttachments(paths []string) (files []record.File, _ error) {
	if len(paths) > record.MaxAttachments {
		return nil, exit.Usagef("--attach can be given %d times at most", record.MaxAttachments)
	}
	room := int64(record.MaxAttachedBytes)
	for _, path := range paths {
		data, err := readAttachment(path, room)
		if failure, hasPath := errors.AsType[*fs.PathError](err); hasPath {
			err = record.Invalid.Errorf("%v", failure.Err)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot attach %q: %w", path, err)
		}
		room -= int64(len(data))
		files = append(files, record.File{Attachment: record.Attachment{Name: filepath.Base(path)}, Data: data})
	}
	return files, nil
}

// readAttachment looks before it opens, since to open a pipe is to wait for its writer.
func readAttachment(path string, room int64) ([]byte, error) {
	tooLarge := record.TooLarge.Errorf("a prompt's attachments are limited to %d MiB together. Put its path in the prompt", record.MaxAttachedBytes>>20)
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, record.Invalid.Errorf("it is a directory. Attach the files in it, or put its path in the prompt")
	case !info.Mode().IsRegular():
		return nil, record.Invalid.Errorf("it is a pipe or a device. Save its content to a file first")
	case info.Size() > room:
		return nil, tooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, room+1))
	if int64(len(data)) > room { // it has grown
		return nil, tooLarge
	}
	return data, err
}
