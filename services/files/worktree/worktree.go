// Package worktree lists a project's worktrees and creates new ones. It never
// removes one.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/keyed"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/project"
	"github.com/homebase/homebase/services/files/realpath"
	"github.com/homebase/homebase/services/files/setup"
)

// A Service implements WorktreeService. The proto documents its methods.
type Service struct {
	DB       *sqlite.DB
	Projects *project.Registry
	Setups   *setup.Runner

	// creating keeps a project's creations apart, so that each plan stays true.
	creating keyed.Mutex[string]
}

// ListWorktrees returns a project's worktrees and their set-ups.
func (s *Service) ListWorktrees(ctx context.Context, request *pb.ListWorktreesRequest) (*pb.ListWorktreesResponse, error) {
	found, _, err := s.Projects.Locate(ctx, request.GetProjectDirectory())
	if err != nil {
		return nil, err
	}
	setups, err := s.Setups.Of(ctx, found.GetWorktrees())
	return &pb.ListWorktreesResponse{Worktrees: found.GetWorktrees(), Setups: setups}, err
}

// WatchSetup streams a set-up's output and its end.
func (s *Service) WatchSetup(request *pb.WatchSetupRequest, stream pb.WorktreeService_WatchSetupServer) error {
	return s.Setups.Watch(stream.Context(), request.GetSetupId(), request.GetOffset(), stream.Send)
}

// StopSetup ends a set-up.
func (s *Service) StopSetup(ctx context.Context, request *pb.StopSetupRequest) (*pb.StopSetupResponse, error) {
	ended, err := s.Setups.Stop(ctx, request.GetSetupId())
	return &pb.StopSetupResponse{Setup: ended}, err
}

// CreateWorktree records its plan before Git acts on it, so that a repeat knows the
// branch and the folder for its own.
func (s *Service) CreateWorktree(ctx context.Context, request *pb.CreateWorktreeRequest) (*pb.CreateWorktreeResponse, error) {
	owner, current, err := s.Projects.Locate(ctx, request.GetProjectDirectory())
	if err != nil {
		return nil, err
	}
	defer s.creating.Lock(owner.GetId())()
	origin := repositoryOf(owner, current)
	checkoutOf := func(planned *pb.CreateWorktreeResponse) setup.Checkout {
		return setup.Checkout{
			SetupID: planned.GetSetupId(), Directory: planned.GetDirectory(), Origin: origin.Folder,
			Branch: request.GetBranch(), Commit: planned.GetCommit(),
		}
	}

	planned, refusal := plan(ctx, origin, owner.GetDirectory(), request)
	response, err := idempotency.Write(ctx, s.DB, request, func(tx *sqlite.Tx) (*pb.CreateWorktreeResponse, error) {
		if refusal != nil {
			return nil, refusal
		}
		id, err := setup.Reserve(tx, checkoutOf(planned))
		planned.SetupId = id
		return planned, err
	})
	if err != nil {
		return nil, err
	}
	err = s.start(ctx, owner, current, checkoutOf(response))
	if err != nil && git.IsWorktree(response.GetDirectory()) {
		err = fault.WithAdvice(err, "\nThe worktree stays at "+response.GetDirectory()+", but is not set up.")
	}
	return response, err
}

// FinishInterrupted completes the worktrees that an earlier process left half made,
// since whoever asked for them may never repeat the call.
func (s *Service) FinishInterrupted(ctx context.Context) {
	checkouts, err := s.Setups.Interrupted(ctx)
	if err != nil {
		slog.WarnContext(ctx, "could not look for interrupted checkouts", "error", err)
	}
	for _, checkout := range checkouts {
		if err := s.finish(ctx, checkout); err != nil {
			slog.WarnContext(ctx, "could not finish a checkout", "setup", checkout.SetupID, "reason", fault.From(err).Reason)
		}
	}
}

func (s *Service) finish(ctx context.Context, checkout setup.Checkout) error {
	if !git.IsWorktree(checkout.Directory) {
		return nil // It never began, or the user has removed it.
	}
	owner, current, err := s.Projects.Locate(ctx, checkout.Origin)
	if err != nil {
		return err
	}
	defer s.creating.Lock(owner.GetId())()
	return s.start(ctx, owner, current, checkout)
}

// start checks a worktree out and starts its set-up, unless that has ever started.
func (s *Service) start(ctx context.Context, owner *pb.Project, current *pb.Worktree, checkout setup.Checkout) error {
	origin := repositoryOf(owner, current)
	if others := owner.GetWorktrees(); current == nil && len(others) > 0 {
		current = others[0]
	}
	job := setup.Job{
		ID: checkout.SetupID, Directory: checkout.Directory, Source: cmp.Or(current.GetDirectory(), origin.Folder),
		Command: owner.GetSettings().GetSetupCommand(), Trusted: origin.Trusted,
	}
	return s.Setups.StartAfter(ctx, job, func() error {
		return origin.AddWorktree(ctx, checkout.Directory, checkout.Branch, checkout.Commit)
	})
}

func repositoryOf(owner *pb.Project, current *pb.Worktree) git.Repository {
	return git.Repository{Folder: cmp.Or(current.GetDirectory(), owner.GetDirectory()), Trusted: owner.GetTrust() == pb.Trust_TRUST_GRANTED}
}

// plan chooses the commit and the folder, and changes nothing.
func plan(ctx context.Context, origin git.Repository, main string, request *pb.CreateWorktreeRequest) (*pb.CreateWorktreeResponse, error) {
	if !git.IsRepository(origin.Folder) {
		return nil, fault.Rejected.Because(reason.NotARepository, "%s is not a Git repository, so it can have no other worktree.", origin.Folder)
	}
	if err := origin.CheckNewBranch(ctx, request.GetBranch()); err != nil {
		return nil, err
	}
	commit, err := origin.Base(ctx, request.GetBase())
	if err != nil {
		return nil, err
	}
	known, err := origin.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	usual := filepath.Join(project.WorktreesFolder(main), request.GetBranch())
	directory := realpath.Partial(filepath.Clean(cmp.Or(request.GetDirectory(), usual)))
	return &pb.CreateWorktreeResponse{Directory: directory, Commit: commit}, checkVacant(directory, known[1:])
}

func checkVacant(directory string, linked []git.Worktree) error {
	taken := func(format string, args ...any) error {
		return fault.Conflict.Because(reason.DirectoryTaken, format, args...)
	}
	entries, err := os.ReadDir(directory)
	if len(entries) > 0 {
		return taken("There is already something in %s.", directory)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return taken("No worktree can be made at %s: %v.", directory, errors.Unwrap(err))
	}
	for _, other := range linked {
		if other.Directory == directory {
			return taken("Git still counts %s as a worktree. If you deleted it, run `git worktree prune`.", directory)
		}
		// Removing the outer one would take this one along.
		if strings.HasPrefix(directory, other.Directory+"/") {
			return taken("%s would be inside the worktree %s.", directory, other.Directory)
		}
	}
	return nil
}
