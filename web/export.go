package web

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// HostingHeaders lists what a page cannot say of itself, for whoever hosts an export.
const HostingHeaders = `  everywhere    Content-Security-Policy: frame-ancestors 'self'
  everywhere    X-Content-Type-Options: nosniff
  everywhere    Cache-Control: no-cache
  /frame.html   Connection-Allowlist: ` + frameConnections

// Export writes a paired device's page into a folder, for any static server. It
// overwrites no file that it finds there.
func Export(files fs.FS, folder string) error {
	page, err := fs.ReadFile(files, remotePage)
	if err != nil {
		return err
	}
	// The page carries its policy, but for the directive that only a header can give.
	policy, _, _ := strings.Cut(Site{Remote: true}.policy(""), "; frame-ancestors")
	page = bytes.Replace(page, []byte("<head>"), fmt.Appendf(nil, `<head><meta http-equiv="Content-Security-Policy" content="%s" />`, policy), 1)

	if err := os.CopyFS(folder, files); err != nil {
		return err
	}
	return errors.Join(
		os.Remove(filepath.Join(folder, remotePage)),
		os.WriteFile(filepath.Join(folder, "index.html"), page, 0o644),
		// So that a link opens even where there is no fallback route.
		os.Mkdir(filepath.Join(folder, "pair"), 0o755),
		os.WriteFile(filepath.Join(folder, "pair", "index.html"), page, 0o644),
	)
}
