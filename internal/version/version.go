// Package version says which build of Homebase this is.
package version

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"runtime/debug"
)

// headerBytes is enough of an executable to hold the linker's hash of all the rest.
const headerBytes = 32 << 10

// stamp is set by `make install` and `make dist`.
var stamp string

// Name returns the version for people.
func Name() string {
	if stamp != "" {
		return stamp
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}

// BuildID is equal for copies of one executable and for no others. It is empty if the
// file cannot be read.
func BuildID() string {
	path, _ := os.Executable()
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.CopyN(digest, file, headerBytes); err != nil {
		return ""
	}
	return hex.EncodeToString(digest.Sum(nil)[:6])
}
