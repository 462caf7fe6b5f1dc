package pi

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

//go:embed extension.js
var extension []byte

const extensionName = "pi-extension.js"

// conversationID is what Pi takes for an id. It exits on any other.
var conversationID = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,126}[A-Za-z0-9])?$`)

// Profile is Pi's.
var Profile = profile.Profile{Launch: launch}

func launch(at profile.Place, open provider.Open) (args, env []string, err error) {
	args, err = Args(open, at.DataDir)
	return args, nil, err
}

// Args writes Reeve's extension into dataDir, and returns the arguments of one process.
func Args(open provider.Open, dataDir string) ([]string, error) {
	if strings.HasPrefix(open.Model, "-") { // Pi looks for some of its flags anywhere in the line
		return nil, fmt.Errorf("%q is not the name of a model", open.Model)
	}
	path, err := filepath.Abs(filepath.Join(dataDir, extensionName))
	if err == nil {
		err = replaceFile(path, extension)
	}
	if err != nil {
		return nil, fmt.Errorf("writing Reeve's extension for Pi: %w", err)
	}
	args := []string{"--mode", "rpc", "--extension", path}
	if open.Model != "" {
		args = append(args, "--model", open.Model)
	}
	if conversationID.MatchString(open.Conversation) {
		args = append(args, "--session-id", open.Conversation)
	}
	return args, nil
}

// replaceFile is atomic, since another Pi may be loading the file.
func replaceFile(path string, content []byte) error {
	staged, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	_, err = staged.Write(content)
	if err = errors.Join(err, staged.Close()); err == nil {
		err = os.Rename(staged.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(staged.Name()))
	}
	return nil
}
