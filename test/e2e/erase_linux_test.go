package e2e_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/namespace"
)

// onSmallDisk puts the data folder on a file system of its own. fill takes all that is
// free there, and free gives it back.
func onSmallDisk(t *testing.T) (m *harness.Mesh, fill, free func()) {
	disk := t.TempDir()
	expect.NoError(t, syscall.Mount("small", disk, "tmpfs", 0, "size=128m"))
	t.Cleanup(func() { expect.NoError(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	m = harness.New(t)
	m.Env["HOMEBASE_HOME"] = filepath.Join(disk, "d")
	m.Up()
	filler := filepath.Join(disk, "filler")
	fill = func() {
		zeros, err := os.Open("/dev/zero")
		expect.NoError(t, err)
		file, err := os.OpenFile(filler, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		expect.NoError(t, err)
		_, err = io.Copy(file, zeros)
		expect.Equal(t, "the disk is full", errors.Is(err, syscall.ENOSPC), true)
		expect.NoError(t, errors.Join(file.Close(), zeros.Close()))
	}
	return m, fill, func() { expect.NoError(t, os.Remove(filler)) }
}

func TestOnAFullDisk(t *testing.T) {
	if !namespace.WithMounts(t) {
		return
	}
	t.Run("deleting", func(t *testing.T) {
		m, fill, free := onSmallDisk(t)
		other := m.NewSession(codex, harness.Ask)
		for _, stopped := range []bool{false, true} {
			s, _, _ := leaveWords(t, m, codex)
			// More than the log has room for, and more than the reserve.
			s.Send(model.Step{Status: 400})
			s.AwaitEnd()
			for range 24 {
				s.Submit(strings.Repeat(sessionWords.prompt+" ", 90_000))
			}
			if stopped {
				m.MustCLI("down")
			}
			fill()
			if stopped {
				m.MustCLI("up", "--detach", "--listen=127.0.0.1:0")
				fill()
			}
			m.MustCLI("delete", s.ID)
			awaitErased(t, m, wordEnds...)
			free()
		}
		other.Play(model.Step{Text: "Still here."})
	})
	t.Run("doctor", func(t *testing.T) {
		m, fill, free := onSmallDisk(t)
		for _, stopped := range []bool{false, true} {
			if stopped {
				m.MustCLI("down")
			}
			fill()
			result := m.CLI("doctor")
			expect.Contains(t, "doctor", result.Stdout+result.Stderr, "is full", "homebase prune", "homebase delete")
			expect.Lacks(t, "doctor", result.Stdout+result.Stderr, "Sign in", "login")
			expect.Equal(t, "its status", result.Status, 1)
			free()
			m.Up()
			m.MustCLI("doctor")
		}
	})
}

func TestADatabaseThatWasReadOnlyIsWrittenAgain(t *testing.T) {
	if !namespace.AsUser(t) {
		return
	}
	m := harness.Start(t)
	s, path := m.NewSession(codex, harness.Ask), m.Dir().Data("appdata.db")
	expect.NoError(t, os.Chmod(path, 0o400))
	m.Crash("outbox")
	for _, command := range [][]string{{"doctor"}, {"rename", s.ID, "Refused"}} {
		result := m.CLI(command...)
		expect.Contains(t, command[0], result.Stderr, path, "cannot be written")
		expect.Equal(t, "its status", result.Status, 1)
	}

	expect.NoError(t, os.Chmod(path, 0o600))
	s.Play(model.Step{Text: "Stored."})
	m.MustCLI("doctor")
}
