package providers

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// The usual places of secrets: in the home directory, in that of configuration, and wherever a variable says.
var (
	secretsInHome = []string{
		".ssh", ".gnupg", ".password-store", ".pki", ".netrc", ".git-credentials", ".pgpass", ".my.cnf", ".pypirc", ".vault-token",
		".aws", ".azure", ".oci", ".kube", ".docker", ".boto", ".s3cfg", ".terraform.d", ".terraformrc", ".pulumi", ".fly", ".wrangler",
		".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".huggingface", ".copilot",
		".local/share/keyrings", ".local/share/kwalletd", ".mozilla", ".thunderbird", "snap", ".var", ".Xauthority",
		".bash_history", ".zsh_history", ".python_history", ".psql_history", ".local/share/fish/fish_history", ".local/state/reeve",
	}
	secretsInConfig = []string{
		"reeve", "gh", "glab-cli", "hub", "git/credentials", "gcloud", "doctl", "rclone", "op", "sops", "containers/auth.json", "github-copilot",
		"google-chrome", "chromium", "BraveSoftware", "microsoft-edge", "mozilla",
	}
	secretsByVariable = []string{
		"AWS_SHARED_CREDENTIALS_FILE", "AZURE_CONFIG_DIR", "CLOUDSDK_CONFIG", "GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG",
		"DOCKER_CONFIG", "GH_CONFIG_DIR", "GNUPGHOME", "NETRC", "PASSWORD_STORE_DIR",
	}
)

func (c *confinement) hideSecrets(data datadir.Dir) {
	at := c.at
	hidden := []string{data.Whole(), "/run/secrets", "/run/credentials"}
	for _, name := range secretsInHome {
		hidden = append(hidden, at.Home(name))
	}
	for _, name := range secretsInConfig {
		hidden = append(hidden, filepath.Join(cmp.Or(at.Getenv("XDG_CONFIG_HOME"), at.Home(".config")), name))
	}
	for _, name := range secretsByVariable {
		hidden = append(hidden, filepath.SplitList(at.Getenv(name))...)
	}
	// Without a token, it only says which registry to use.
	if npmrc, _ := disk.ReadFile(at.Home(".npmrc")); bytes.Contains(npmrc, []byte("_auth")) || bytes.Contains(npmrc, []byte("_password")) {
		hidden = append(hidden, at.Home(".npmrc"))
	}
	if c.Sandbox {
		hidden = append(hidden, "/run/user")
	}
	own := ownFilesOf(profileOf(c.recipe.Name, c.recipe.Protocol), at)
	c.Readable = append(c.Readable, own...)
	needed := slices.Concat(own, c.recipe.Writable)
	for _, path := range append(hidden, providersFiles(at)...) {
		if filepath.IsAbs(path) && (!slices.Contains(needed, path) || path == data.Whole()) {
			c.Hidden = append(c.Hidden, path)
		}
	}
}

// providersFiles lists the files and folders that the built-in providers keep for the user.
func providersFiles(at profile.Place) (paths []string) {
	for _, p := range presets {
		paths = append(paths, ownFilesOf(profileOf(p.name, p.protocol), at)...)
	}
	return paths
}

func ownFilesOf(its profile.Profile, at profile.Place) []string {
	if its.Own == nil {
		return nil
	}
	return its.Own(at)
}
