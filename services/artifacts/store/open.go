package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	pb "github.com/homebase/homebase/api/homebase/v1"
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
	}
	if err != nil {
		return nil, err
	}
	if err := s.reconcile(ctx, e, file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// recoverEntry is recoverFile for a caller that has no use for the file.
func (s *Store) recoverEntry(ctx context.Context, e *entry) error {
	file, err := s.recoverFile(ctx, e)
	if err == nil {
		_ = file.Close() // Nothing unsynced is in it.
	}
	return err
}

// reconcile makes a file agree with its entry. An append is announced in the catalogue with
// its digest, then written, then confirmed, so a crash leaves one of these:
//   - An append that lacks bytes, or was never announced, is cut off. agentbridge sends it again.
//   - One with all its bytes is confirmed if the digest matches. If not, it is cut off and is damage.
//   - A file that is too short is damage. The agent's own copy replaces it when the command ends.
func (s *Store) reconcile(ctx context.Context, e *entry, file *os.File) error {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size < e.length {
		return damaged("its file has lost bytes")
	}

	var damage error
	if p := e.pending; p != nil && p.generation == e.generation && p.offset == e.length && size == p.offset+p.length {
		digest, err := hashRange(file, p.offset, p.length)
		if err != nil {
			return err
		}
		if !bytes.Equal(digest, p.digest) {
			damage = damaged("its last bytes were not the ones written")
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
	return damage
}

// confirm makes a pending append's bytes count.
func (s *Store) confirm(ctx context.Context, e *entry, file *os.File) error {
	if err := file.Sync(); err != nil {
		return err
	}
	confirmed := *e
	confirmed.length += e.pending.length
	confirmed.pending = nil
	crashpoint.Before(crashpoint.ConfirmOutput)
	if err := s.save(ctx, &confirmed); err != nil {
		return err
	}
	crashpoint.After(crashpoint.ConfirmOutput)
	*e = confirmed
	return nil
}

// Content is one part of one generation, as long as it was when opened. Those
// bytes never change, so reading it holds no lock.
type Content struct {
	*io.SectionReader
	io.Closer
	// Complete is set if the output will not grow.
	Complete bool
}

// OpenContent opens the generation that an artifact names.
func (s *Store) OpenContent(ctx context.Context, sessionID string, artifact *pb.Artifact, part pb.OutputPart) (*Content, error) {
	key := &pb.OutputKey{SessionId: sessionID, RunId: artifact.GetRunId(), CommandId: artifact.GetCommandId()}
	defer s.commands.Lock(key.GetCommandId())()
	e, err := s.load(ctx, key)
	ends := part == pb.OutputPart_OUTPUT_PART_ENDS
	switch {
	case err != nil:
		return nil, err
	case e.file == "":
		return nil, errNotFound
	case e.pruned:
		return nil, fault.NotFound.Because(reason.OutputPruned, "This output was deleted to free space.")
	case e.generation != artifact.GetGeneration():
		return nil, errGenerationGone
	case ends && !e.hasEnds():
		return nil, fault.NotFound.Because(reason.NoSuchPart, "Only an incomplete output has ends, and only if the agent gave them.")
	}

	if ends && e.endsLength != nil {
		file, err := os.Open(s.path(e.file, endsExtension))
		return &Content{io.NewSectionReader(file, 0, *e.endsLength), file, e.complete()}, err
	}
	file, err := s.recoverFile(ctx, e)
	return &Content{io.NewSectionReader(file, 0, e.length), file, e.complete()}, err
}
