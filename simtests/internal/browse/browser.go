//go:build live && linux

package browse

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
)

// Browser is started by its first tab, and shared by all tests.
type Browser struct {
	programs []string // the first is also Debian's package
	start    func(program string) (engine, error)

	once   sync.Once
	engine engine
	err    error
}

// The browsers. Both accept any certificate, and take Host for loopback.
var (
	Chromium = &Browser{programs: []string{"chromium", "chromium-browser", "google-chrome"}, start: startChromium}
	Firefox  = &Browser{programs: []string{"firefox-esr", "firefox"}, start: startFirefox}
)

// Host is a name for a test's own server that is not loopback's.
const Host = "reeve.test"

// engine is a running browser.
type engine interface {
	// open makes a window in the profile of another, or else in a new one. It is to report each failure of the page's.
	open(beside window, failed func(text string)) (window, error)
	close()
}

// window is what each browser's protocol has to do.
type window interface {
	eval(ctx context.Context, expression string) (json []byte, _ error)
	onLoad(ctx context.Context, script string) error
	navigate(ctx context.Context, url string) error
	reload(ctx context.Context) error
	resize(ctx context.Context, to Screen) error
	move(ctx context.Context, x, y float64) error
	// click is the nth in a row, as of a double click.
	click(ctx context.Context, x, y float64, nth int) error
	key(ctx context.Context, key Key) error
	screenshot(ctx context.Context, scheme string) (png []byte, _ error)
	close()
}

func (b *Browser) find() (string, error) {
	for _, name := range b.programs {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH: on Debian, run 'sudo apt-get install %[1]s'", b.programs[0])
}

// Install gets the browser from Debian, if it is missing and that is allowed.
func (b *Browser) Install() error {
	_, missing := b.find()
	if _, err := exec.LookPath("apt-get"); missing == nil || err != nil || os.Geteuid() != 0 {
		return missing
	}
	for _, args := range [][]string{{"update"}, {"install", "--yes", "--no-install-recommends", b.programs[0], "fonts-dejavu-core"}} {
		apt := exec.Command("apt-get", args...)
		apt.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
		if out, err := apt.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", apt, err, out)
		}
	}
	return nil
}

func (b *Browser) running() (engine, error) {
	b.once.Do(func() {
		var program string
		program, b.err = b.find()
		if b.err == nil {
			b.engine, b.err = b.start(program)
		}
	})
	return b.engine, b.err
}

// Close ends the browser, if it was started.
func (b *Browser) Close() {
	if b.engine != nil {
		b.engine.close()
	}
}
