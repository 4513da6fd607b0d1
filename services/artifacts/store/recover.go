package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
)

func damaged(how string) error {
	return fault.Internal.Because(reason.OutputDamaged, "The stored output is damaged: %s.", how)
}

// recoverFile opens an entry's file and makes the two agree, whatever was cut
// short. Every use of a file goes through here, with the entry's lock held.
func (s *Store) recoverFile(ctx context.Context, e *entry) (*os.File, error) {
	file, err := os.OpenFile(s.path(e.file, outputExtension), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, damaged("its file is missing")
	} else if err != nil {
		return nil, err
	}
	if err := s.reconcile(ctx, e, file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (s *Store) reconcile(ctx context.Context, e *entry, file *os.File) error {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size < e.length {
		return damaged("its file has lost bytes")
	}

	var verdict error
	if p := e.pending; p != nil && p.generation == e.generation && p.offset == e.length && size == p.offset+p.length {
		digest := sha256.New()
		if _, err := io.Copy(digest, io.NewSectionReader(file, p.offset, p.length)); err != nil {
			return err
		}
		if !bytes.Equal(digest.Sum(nil), p.digest) {
			verdict = damaged("its last bytes were not the ones written")
		} else if s.confirm(ctx, e, file) == nil {
			return nil
		}
	}
	if size > e.length {
		if err := file.Truncate(e.length); err != nil {
			return err
		}
	}
	if e.pending != nil {
		// On a full disk the row stays until next time, and reads go on meanwhile.
		e.pending = nil
		_ = s.save(ctx, e)
	}
	return verdict
}

// confirm makes a pending append's bytes count.
func (s *Store) confirm(ctx context.Context, e *entry, file *os.File) error {
	if err := file.Sync(); err != nil {
		return err
	}
	confirmed := *e
	confirmed.length, confirmed.pending = e.length+e.pending.length, nil
	crashpoint.Before(crashpoint.ConfirmOutput)
	if err := s.save(ctx, &confirmed); err != nil {
		return err
	}
	crashpoint.After(crashpoint.ConfirmOutput)
	*e = confirmed
	return nil
}
