package system

import (
	"errors"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// BrowserOpener returns the command that opens an address, or none if there is no desktop.
func BrowserOpener() []string {
	switch {
	case os.Getenv("BROWSER") != "":
		return []string{os.Getenv("BROWSER")}
	case runtime.GOOS == "darwin":
		return []string{"open"}
	case runtime.GOOS == "windows":
		return []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		return []string{"xdg-open"}
	}
	return nil
}

// OpenPrivately sends the browser to the link by way of a file that only this user can read.
// Any user can read a command line, and could use the code first.
func OpenPrivately(opener []string, link string) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	file := filepath.Join(cache, "reeve", "open.html")
	page := `<!doctype html><title>Reeve</title><meta http-equiv="refresh" content="0;url=` + html.EscapeString(link) + `">`
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.RemoveAll(file), os.WriteFile(file, []byte(page), 0o600)); err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	browser := exec.Command(opener[0], append(opener[1:], address.String())...)
	if err := browser.Start(); err != nil {
		return err
	}
	go func() { _ = browser.Wait() }() // it may last as long as its window, and the link has been printed
	return nil
}
