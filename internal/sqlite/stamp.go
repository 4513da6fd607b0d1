package sqlite

import (
	"fmt"
	"os"
)

// maxCheckedAfterCrash bounds what a restart spends on reading pages.
const maxCheckedAfterCrash = 16 << 20

// A stamp is a file beside a database that spares a start from reading every page.
// It is empty while the database is open, and then says how we left it. Losing it
// only costs a check, so its errors are dropped.
type stamp struct{ database, path string }

func stampOf(database string) stamp { return stamp{database, database + "-stamp"} }

func (s stamp) open()   { _ = os.WriteFile(s.path, nil, 0o600) }
func (s stamp) remove() { _ = os.Remove(s.path) }

// close does not bring back a stamp that a failed check has removed.
func (s stamp) close() {
	if _, err := os.Stat(s.path); err == nil {
		_, fingerprint := s.measure()
		_ = os.WriteFile(s.path, []byte(fingerprint), 0o600)
	}
}

// allowsSkippingCheck reports whether the database may be opened unread.
func (s stamp) allowsSkippingCheck() bool {
	left, err := os.ReadFile(s.path)
	size, fingerprint := s.measure()
	if len(left) == 0 {
		return err == nil && size > maxCheckedAfterCrash
	}
	return string(left) == fingerprint
}

func (s stamp) measure() (size int64, fingerprint string) {
	info, err := os.Stat(s.database)
	if err != nil {
		return 0, ""
	}
	return info.Size(), fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
}
