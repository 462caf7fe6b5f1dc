package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file moves objects between repositories, as packs. A bundle would need a ref to a commit for each, and checkpoints are trees.

// maxPack is how large one may be, in bytes.
const maxPack = 16 << 30

// IsID reports whether a text is the whole id of an object, and so neither an option nor the name of anything else.
func IsID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Held returns those of some ids whose objects are here.
func (r *Repository) Held(ids []string) (held []string, _ error) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !IsID(id) })
	if len(ids) == 0 {
		return nil, nil
	}
	// A partial clone would ask its remote for each.
	listing, err := r.with("GIT_ALLOW_PROTOCOL=").RunWithInput(strings.Join(ids, "\n")+"\n", "cat-file", "--batch-check=%(objectname)")
	return slices.DeleteFunc(strings.Split(listing, "\n"), func(line string) bool { return !IsID(line) }), err
}

// Pack writes all that some objects lead to, but for what others do. All of these must be here.
func (r *Repository) Pack(ctx context.Context, wanted, had []string, to io.Writer) error {
	var input strings.Builder
	for _, id := range wanted {
		fmt.Fprintln(&input, id)
	}
	for _, id := range had {
		// Git leaves out the files of a commit only if a wanted commit follows it.
		fmt.Fprintf(&input, "^%s\n^%[1]s^{tree}\n", id)
	}
	// With a pipe of its own, git would not be waited for while a slow reader has yet to take its last bytes.
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	copied := make(chan error)
	go func() {
		_, err := io.Copy(to, reader)
		copied <- errors.Join(err, reader.Close())
	}()
	err = r.stream(ctx, strings.NewReader(input.String()), writer, slices.Concat(overrides, []string{"pack-objects", "--revs", "--thin", "--delta-base-offset", "--stdout", "--quiet"})...)
	return errors.Join(writer.Close(), <-copied, err)
}

// Unpack adds all of a pack or none. With strict, it refuses an object that is malformed, or leads to one that is not here.
func (r *Repository) Unpack(ctx context.Context, from io.Reader, strict bool) error {
	// By itself, git leaves all that had come of a pack which is cut short. After a kill, its gc removes a folder with such a name.
	objects := filepath.Join(r.CommonDir, "objects")
	incoming, err := os.MkdirTemp(objects, "tmp_objdir-reeve-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(incoming)
	args := []string{"index-pack", "--stdin", "--fix-thin", "--no-rev-index", fmt.Sprint("--max-input-size=", int64(maxPack))}
	if strict {
		args = append(args, "--strict")
	}
	var said output
	if err := r.stream(ctx, from, &said, slices.Concat(overrides, args, []string{filepath.Join(incoming, "new.pack")})...); err != nil {
		return err
	}
	id := strings.TrimPrefix(strings.SplitN(said.text.String(), "\n", 2)[0], "pack\t")
	if !IsID(id) {
		return errors.New("git has not named the pack")
	}
	if err := os.MkdirAll(filepath.Join(objects, "pack"), 0o750); err != nil {
		return err
	}
	for _, suffix := range []string{".pack", ".idx"} { // git finds a pack by its index
		if err := os.Rename(filepath.Join(incoming, "new"+suffix), filepath.Join(objects, "pack", "pack-"+id+suffix)); err != nil {
			return err
		}
	}
	return nil
}
