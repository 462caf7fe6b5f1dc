//go:build live && linux

package browse

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// preferences give it a mouse, and let a window without the focus act as if it had it.
const preferences = `
user_pref("network.dns.localDomains", "` + Host + `");
user_pref("network.manage-offline-status", false);
user_pref("focusmanager.testmode", true);
user_pref("ui.primaryPointerCapabilities", 6);
user_pref("ui.allPointerCapabilities", 6);
`

type firefox struct {
	*bidi
	process *exec.Cmd
	profile string
	failed  sync.Map // by window, its func(string)
}

func startFirefox(program string) (engine, error) {
	profile, err := os.MkdirTemp("", "firefox-")
	if err != nil {
		return nil, err
	}
	f := &firefox{profile: profile, process: exec.Command(program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0")}
	f.process.Env = []string{"HOME=" + profile, "PATH=" + os.Getenv("PATH")}
	f.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stderr, err := f.process.StderrPipe()
	if err := errors.Join(err, os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600)); err != nil {
		return nil, err
	}
	if err := f.process.Start(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	overdue := time.AfterFunc(patience, f.kill)
	defer overdue.Stop()
	f.bidi, err = dialBiDi(ctx, addressIn(stderr)+"/session", f.heard)
	if err != nil {
		return f, err
	}
	capabilities := object{"alwaysMatch": object{"acceptInsecureCerts": true}}
	if err := f.call(ctx, "session.new", object{"capabilities": capabilities}, nil); err != nil {
		return f, err
	}
	return f, f.call(ctx, "session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
}

// addressIn reads until Firefox says where it listens, and drops the rest.
func addressIn(stderr io.Reader) string {
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return address
		}
	}
	return ""
}

func (f *firefox) heard(event json.RawMessage) {
	var entry struct {
		Type, Text string
		Source     struct{ Context string }
	}
	if json.Unmarshal(event, &entry) != nil || entry.Type != "javascript" {
		return
	}
	if failed, open := f.failed.Load(entry.Source.Context); open {
		failed.(func(string))(entry.Text)
	}
}

func (f *firefox) kill() { _ = syscall.Kill(-f.process.Process.Pid, syscall.SIGKILL) } // it may have exited

func (f *firefox) close() {
	f.kill()
	_ = f.process.Wait()
	_ = os.RemoveAll(f.profile) // it is in the temporary directory
}

func (f *firefox) open(beside window, failed func(string)) (window, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	w := &firefoxWindow{browser: f}
	if beside != nil {
		w.UserContext = beside.(*firefoxWindow).UserContext
	} else if err := f.call(ctx, "browser.createUserContext", object{}, w); err != nil {
		return nil, err
	}
	err := f.call(ctx, "browsingContext.create", object{"type": "window", "userContext": w.UserContext}, w)
	f.failed.Store(w.Context, failed)
	return w, err
}

type firefoxWindow struct {
	browser              *firefox
	UserContext, Context string
}

func (w *firefoxWindow) call(ctx context.Context, method string, params object, result any) error {
	params["context"] = w.Context
	return w.browser.call(ctx, method, params, result)
}

func (w *firefoxWindow) close() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	w.browser.failed.Delete(w.Context)
	_ = w.call(ctx, "browsingContext.close", object{}, nil) // or else it goes with the browser
}

func (w *firefoxWindow) eval(ctx context.Context, expression string) ([]byte, error) {
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	// The protocol has an encoding of its own for any value but a string.
	params := object{"expression": "(async () => JSON.stringify(await (" + expression + ")) ?? 'null')()", "awaitPromise": true, "target": object{"context": w.Context}}
	if err := w.browser.call(ctx, "script.evaluate", params, &reply); err != nil {
		return nil, err
	}
	if reply.ExceptionDetails != nil {
		return nil, fmt.Errorf("%s, in %s", reply.ExceptionDetails.Text, expression)
	}
	return []byte(reply.Result.Value), nil
}

func (w *firefoxWindow) onLoad(ctx context.Context, script string) error {
	return w.browser.call(ctx, "script.addPreloadScript", object{"functionDeclaration": "() => {" + script + "}", "contexts": []string{w.Context}}, nil)
}

func (w *firefoxWindow) navigate(ctx context.Context, url string) error {
	return w.call(ctx, "browsingContext.navigate", object{"url": url, "wait": "interactive"}, nil)
}

func (w *firefoxWindow) reload(ctx context.Context) error {
	return w.call(ctx, "browsingContext.reload", object{"wait": "interactive"}, nil)
}

func (w *firefoxWindow) resize(ctx context.Context, to Screen) error {
	return w.call(ctx, "browsingContext.setViewport", object{"viewport": object{"width": to.Width, "height": to.Height}}, nil)
}

func (w *firefoxWindow) perform(ctx context.Context, device string, actions ...object) error {
	return w.call(ctx, "input.performActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (w *firefoxWindow) move(ctx context.Context, x, y float64) error {
	return w.perform(ctx, "pointer", object{"type": "pointerMove", "x": int(x), "y": int(y)})
}

// click needs no count: Firefox keeps its own.
func (w *firefoxWindow) click(ctx context.Context, x, y float64, _ int) error {
	return w.perform(ctx, "pointer", object{"type": "pointerMove", "x": int(x), "y": int(y)},
		object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

// keyCodes are WebDriver's.
var keyCodes = strings.NewReplacer("ArrowUp", "\ue013", "Enter", "\ue006", "Escape", "\ue00c", "Shift", "\ue008", "Control", "\ue009")

func (w *firefoxWindow) key(ctx context.Context, key Key) error {
	actions := []object{{"type": "keyDown", "value": keyCodes.Replace(key.Name)}, {"type": "keyUp", "value": keyCodes.Replace(key.Name)}}
	if with := keyCodes.Replace(key.With); with != "" {
		actions = []object{{"type": "keyDown", "value": with}, actions[0], actions[1], {"type": "keyUp", "value": with}}
	}
	return w.perform(ctx, "key", actions...)
}

// screenshot sets the scheme as the page's own, since the protocol cannot set the system's.
func (w *firefoxWindow) screenshot(ctx context.Context, scheme string) ([]byte, error) {
	if _, err := w.eval(ctx, fmt.Sprintf("document.documentElement.style.colorScheme = %q, %s", scheme, animationsOver)); err != nil {
		return nil, err
	}
	var picture struct{ Data []byte }
	err := w.call(ctx, "browsingContext.captureScreenshot", object{}, &picture)
	return picture.Data, err
}
