package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/byterange"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/durable"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

var errGenerationGone = fault.Conflict.Because(reason.GenerationGone, "This output has been replaced. Get its row again.")

// update runs change on an entry under its lock, unless the output is complete.
func (s *Store) update(ctx context.Context, key *pb.OutputKey, change func(context.Context, *entry) error) (*pb.StoredOutput, error) {
	defer s.commands.Lock(key.GetCommandId())()
	ctx = context.WithoutCancel(ctx) // A caller that leaves is no reason to stop halfway.
	e, err := s.load(ctx, key)
	if err != nil {
		return nil, err
	}
	if e.complete() {
		return e.stored(), nil
	}
	before := e.file
	if err := change(ctx, e); err != nil {
		// The session's deletion may have passed over a file that has just been written.
		saved, loadErr := s.load(ctx, key)
		if errors.Is(err, errSessionDeleted) || loadErr == nil && saved.file != e.file {
			err = errors.Join(err, s.unlink(e.file))
		}
		return nil, err
	}
	if before != "" && before != e.file {
		if err := s.removeDoomed(ctx); err != nil {
			slog.WarnContext(ctx, "left a replaced file for the sweep", "error", err)
		}
	}
	return e.stored(), nil
}

// Append adds bytes in three flushes: the announcement, the file and the
// confirmation. So callers send few, large batches.
func (s *Store) Append(ctx context.Context, request *pb.AppendOutputRequest) (*pb.StoredOutput, error) {
	return s.update(ctx, request.GetKey(), func(ctx context.Context, e *entry) error {
		if request.GetGeneration() == e.generation+1 && request.GetOffset() == 0 {
			if err := s.nextGeneration(e, nil); err != nil {
				return err
			}
		}
		if request.GetGeneration() != e.generation {
			return errGenerationGone
		}
		file, err := s.recoverFile(ctx, e)
		if err != nil {
			return err
		}
		defer file.Close()

		repeated := e.length - request.GetOffset()
		switch {
		case e.notice != "":
			return nil // Going on after a gap would hide it.
		case repeated < 0:
			return byterange.OutOfRange(request.GetOffset(), e.length)
		}
		free, err := s.freeBytes()
		if err != nil {
			return err
		}
		data := request.GetData()
		data, notice := s.limits.fit(free, e.length, data[min(repeated, int64(len(data))):])
		if len(data) > 0 {
			digest := sha256.Sum256(data)
			e.pending = &pendingAppend{e.length, int64(len(data)), e.generation, digest[:]}
			if err := s.save(ctx, e); err != nil {
				return err
			}
			crashpoint.Before(crashpoint.WriteOutput)
			if _, err := file.WriteAt(data, e.length); err != nil {
				return errors.Join(err, file.Truncate(e.length))
			}
			crashpoint.After(crashpoint.WriteOutput)
		}
		e.notice = notice
		e.sourceIncomplete = notice != ""
		if e.pending == nil {
			return s.save(ctx, e)
		}
		return s.confirm(ctx, e, file)
	})
}

// Complete ends an output.
func (s *Store) Complete(ctx context.Context, request *pb.CompleteOutputRequest) (*pb.StoredOutput, error) {
	return s.update(ctx, request.GetKey(), func(ctx context.Context, e *entry) error { return s.complete(ctx, e, request) })
}

// Abandon ends an output that nobody will complete.
func (s *Store) Abandon(ctx context.Context, key *pb.OutputKey) (*pb.StoredOutput, error) {
	return s.update(ctx, key, func(ctx context.Context, e *entry) error {
		if e.file == "" {
			return errNotFound
		}
		return s.complete(ctx, e, &pb.CompleteOutputRequest{SourceIncomplete: true})
	})
}

// complete keeps what was streamed, unless the aggregate, which is the agent's own copy, is to
// replace it or it is damaged. An incomplete stream gets the aggregate as its ends.
func (s *Store) complete(ctx context.Context, e *entry, request *pb.CompleteOutputRequest) error {
	free, err := s.freeBytes()
	if err != nil {
		return err
	}
	aggregate := request.GetAggregate()
	content, notice := s.limits.fit(free, 0, aggregate)
	diskLow := notice != "" && content == nil

	var damage error
	if e.file != "" {
		damage = s.recoverEntry(ctx, e)
	}
	incomplete := request.GetSourceIncomplete()
	replace := request.GetReplace() || damage != nil && len(aggregate) > 0
	switch {
	case e.file == "", replace && !diskLow:
		if !replace {
			content, notice = nil, ""
		}
		// The caller's verdict was about the stream, if that is what it meant to keep.
		incomplete = incomplete || damage != nil && !request.GetReplace() && int64(len(aggregate)) != e.length
		if err := s.nextGeneration(e, content); err != nil {
			return err
		}
		e.notice = notice
		e.isAggregate = replace && notice == ""
	case damage != nil:
		return damage
	case replace:
		e.notice = cmp.Or(e.notice, notice)
	}

	e.completedAt = new(sqlite.Now())
	e.sourceIncomplete = incomplete || e.notice != ""
	if e.sourceIncomplete {
		e.sourceLength = request.SourceByteLength
	}
	if e.sourceIncomplete && !e.isAggregate && len(aggregate) > 0 && !diskLow {
		if err := durable.Replace(s.path(e.file, endsExtension), aggregate); err != nil {
			return err
		}
		e.endsLength = new(int64(len(aggregate)))
	}
	crashpoint.Before(crashpoint.FinishOutput)
	err = s.save(ctx, e)
	crashpoint.After(crashpoint.FinishOutput)
	return err
}
