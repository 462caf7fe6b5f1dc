package confine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

const (
	checkTimeout = 10 * time.Second
	// maxComplaint is how much of bubblewrap's error is quoted, in bytes.
	maxComplaint = 300
)

// isolation is how every sandbox begins. Root would otherwise keep the capabilities with which to undo its mounts.
var isolation = []string{
	"--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--cap-drop", "ALL", "--new-session", "--die-with-parent",
	"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
}

var errNoBubblewrap = errors.New("bubblewrap is not on the daemon's PATH: install it, as with 'sudo apt install bubblewrap' or 'sudo dnf install bubblewrap'")

// working is the path of the bubblewrap that last made a sandbox, to spare later threads the check.
// If the machine changes since, their launch fails, and never runs unconfined.
var working atomic.Value

// CheckSandbox says why there can be no sandbox, and how to mend that. It makes one to find out.
func CheckSandbox() error {
	path := FindBubblewrap()
	if path == "" {
		return errNoBubblewrap
	}
	if working.Load() == path {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	said, err := exec.CommandContext(ctx, path, slices.Concat(isolation, []string{"--", "/bin/sh", "-c", ":"})...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("bubblewrap cannot make one here (%s): %s", record.Cut(string(bytes.TrimSpace(said)), maxComplaint), remedy())
	}
	working.Store(path)
	return nil
}

// obstacles are the settings by which distributions keep user namespaces from ordinary users.
var obstacles = []struct{ setting, value, remedy string }{
	{"kernel/apparmor_restrict_unprivileged_userns", "1", "let it use user namespaces, with 'sudo apt install apparmor-profiles && " +
		"sudo ln -s /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo systemctl reload apparmor'"},
	{"kernel/unprivileged_userns_clone", "0", "allow user namespaces, with 'sudo sysctl kernel.unprivileged_userns_clone=1'"},
	{"user/max_user_namespaces", "0", "allow user namespaces, with 'sudo sysctl user.max_user_namespaces=15000'"},
}

func remedy() string {
	for _, o := range obstacles {
		if value, err := os.ReadFile("/proc/sys/" + o.setting); err == nil && string(bytes.TrimSpace(value)) == o.value {
			return o.remedy
		}
	}
	return "it needs user namespaces, which a container has with 'docker run --security-opt seccomp=unconfined " +
		"--security-opt apparmor=unconfined --security-opt systempaths=unconfined'"
}
