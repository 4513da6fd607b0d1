//go:build install

package install_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

const module = "github.com/homebase/homebase"

func TestMakeInstallThenUpgradeTheService(t *testing.T) {
	u := newUser(t)
	expect.NoError(t, u.AddSystemd(t.Context()))
	install := func(version string) string {
		defer u.own()
		return inCheckout(t, nil, "make", "install", "PREFIX="+u.prefix, "VERSION="+version, "STAGE="+t.TempDir())
	}
	expect.Contains(t, "make install", install("v1.0.0"), "PATH", u.prefix+"/bin")
	u.hasManual(u.prefix+"/share", "site-functions")
	expect.Contains(t, "service install", u.run("homebase service install --listen 127.0.0.1:0"), "/homebase.service", "survives a logout")
	u.works("v1.0.0")

	install("v1.1.0")
	expect.Contains(t, "after the upgrade", u.run("homebase sessions"), "older or different version, v1.0.0", "switches to v1.1.0")
	u.run("homebase restart")
	expect.Contains(t, "after the restart", u.run("homebase status --json"), `"version":"v1.1.0"`, `"managed":true`)
	u.works("v1.1.0")

	uninstall := func() string {
		return inCheckout(t, nil, "sh", "-c", `make uninstall HOME="$0" || true`, u.Home)
	}
	expect.Contains(t, "make uninstall", uninstall(), "service uninstall' first")
	u.run("homebase service uninstall")
	uninstall()
	expect.Equal(t, "files left", u.run("find ~/.local -type f -name '*homebase*' ! -path '*/share/homebase/*'"), "")
	u.run("test -s ~/.local/share/homebase/data/appdata.db")
}

// It installs the last commit, as a user would get it, and not the working tree.
func TestGoInstall(t *testing.T) {
	u := newUser(t)
	repository := t.TempDir()
	inCheckout(t, nil, "git", "init", "--quiet", "--bare", repository)
	inCheckout(t, nil, "git", "-C", repository, "fetch", "--quiet", "--update-shallow", strings.TrimSpace(inCheckout(t, nil, "pwd")), "HEAD:refs/heads/main")
	// The module cache keeps a version for ever, so each commit needs its own.
	version := "v0.0.1-test.g" + strings.TrimSpace(inCheckout(t, nil, "git", "rev-parse", "--short", "HEAD"))
	inCheckout(t, nil, "git", "-C", repository, "tag", version, "main")
	inCheckout(t, []string{
		"GOBIN=" + filepath.Dir(u.Binary), "GOPRIVATE=" + module, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", "-tags=grpcnotrace", module+"/cli/homebase@"+version)
	u.own()
	u.works(version)
}

func TestDist(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	// -trimpath would compile every library once more.
	inCheckout(t, nil, "make", "dist", "DIST="+out, "VERSION=v1.2.0-rc1", "STAGE="+t.TempDir(), "DIST_FLAGS=")
	download := func(u *user, pattern string) {
		found, _ := filepath.Glob(filepath.Join(out, pattern))
		expect.Equal(u.t, pattern, len(found), 1)
		expect.NoError(u.t, os.Rename(found[0], filepath.Join(u.Home, "download")))
		u.own()
	}
	t.Run("archive", func(t *testing.T) {
		u := newUser(t)
		download(u, "homebase_1.2.0-rc1_linux_*.tar.gz")
		u.run("mkdir -p ~/.local; tar -xf ~/download -C ~/.local --strip-components=1")
		u.hasManual(u.prefix+"/share", "site-functions")
		expect.Contains(t, "notices", u.run("cat ~/.local/share/doc/homebase/THIRD-PARTY-NOTICES"), "==== google.golang.org/grpc@", "Apache License", "==== react ====")
		u.works("v1.2.0-rc1")
	})
	t.Run("deb", func(t *testing.T) {
		u := newUser(t)
		download(u, "homebase_1.2.0-rc1_*.deb")
		expect.Contains(t, "control", u.run("dpkg-deb --field ~/download"), "Version: 1.2.0~rc1\n", "Depends: libc6 (>= ", ", git")
		u.run("dpkg -x ~/download ~/unpacked; ln -s unpacked/usr ~/.local")
		u.hasManual(u.prefix+"/share", "vendor-completions")
		u.works("v1.2.0-rc1")
	})
}
