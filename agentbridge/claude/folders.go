package claude

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

const tempVariable = "CLAUDE_CODE_TMPDIR"

// A system is a value of runtime.GOOS. Claude's folders differ between them.
type system string

const (
	thisSystem = system(runtime.GOOS)
	macOS      = system("darwin")
)

// tempFolder returns where Claude would keep its temporary files. It is also told so,
// since a project's wrapper may change TMPDIR.
func (s system) tempFolder() string {
	usual := os.TempDir()
	if s == macOS {
		usual = "/tmp"
	}
	return cmp.Or(os.Getenv(tempVariable), usual)
}

// tasksFolder returns where a conversation's commands write their output.
func (s system) tasksFolder(temp, directory, conversationID string) string {
	return filepath.Join(temp, fmt.Sprint("claude-", os.Getuid()), s.projectFolder(directory), conversationID, "tasks")
}

// projectFolder spells a directory as Claude does in the names of its folders.
func (s system) projectFolder(directory string) string {
	if s == macOS {
		directory = norm.NFC.String(directory)
	}
	const longest = 200
	var name []byte
	var hash int32
	for _, unit := range utf16.Encode([]rune(directory)) {
		hash = hash*31 + int32(unit)
		if unit >= '0' && unit <= '9' || unit >= 'A' && unit <= 'Z' || unit >= 'a' && unit <= 'z' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '-')
		}
	}
	if len(name) <= longest {
		return string(name)
	}
	return string(name[:longest]) + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}
