// Package start begins a task: a worktree, its set-up, a session and its first message.
package start

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/worktrees"
)

// errNeedsWorktree ends the check of a request that is new and sound, and leaves its key unused.
var errNeedsWorktree = errors.New("the task has no worktree yet")

// A Starter serves StartSession, and has held messages leave once their set-up has ended.
type Starter struct {
	DB        *store.DB
	Worktrees worktrees.Worktrees
	Checkouts pb.WorktreeServiceClient
}

// A checkout is the worktree that a session is to work in.
type checkout struct {
	directory, commit string
	// setupID is the set-up to wait for, if any.
	setupID string
	notices []string
}

// Start takes the workspace that the request names, before any worktree is made.
func (s *Starter) Start(ctx context.Context, request *pb.StartSessionRequest, workspace *pb.Workspace) (*pb.StartSessionResponse, error) {
	if request.GetBranch() == "" && request.GetBase() != "" {
		return nil, fault.Invalid.New("A base is where a new branch starts. Name the branch too.")
	}
	var c checkout
	if request.GetBranch() != "" {
		// A worktree is never removed, so refusals and repeats are found before one is made.
		first, err := store.Once(ctx, s.DB, request, func(tx *store.Tx, request *pb.StartSessionRequest) (*pb.StartSessionResponse, error) {
			_, err := plan(tx, request, workspace)
			return nil, cmp.Or(err, errNeedsWorktree)
		})
		if !errors.Is(err, errNeedsWorktree) {
			return first, err
		}
		// The checkout goes on if the caller leaves, and then so must its task.
		ctx = context.WithoutCancel(ctx)
		if c, err = s.checkOut(ctx, request); err != nil {
			return nil, err
		}
		workspace, err = s.Worktrees.Resolve(ctx, c.directory, workspace.GetSubfolder())
		if fault.Has(err, reason.NotASubfolder) {
			c.notices = append(c.notices, fault.From(err).Message+" The agent works at the top of the worktree.")
			workspace, err = s.Worktrees.Resolve(ctx, c.directory, "")
		}
		if err != nil {
			return nil, err
		}
	}
	return store.Once(ctx, s.DB, request, func(tx *store.Tx, request *pb.StartSessionRequest) (*pb.StartSessionResponse, error) {
		return begin(tx, request, workspace, c)
	})
}

// plan returns the session that a request asks for, if it can take the message.
func plan(tx *store.Tx, request *pb.StartSessionRequest, workspace *pb.Workspace) (*session.Record, error) {
	r, err := session.New(tx, request.GetSession(), workspace)
	if err != nil {
		return nil, err
	}
	if message := firstMessage(request, r.GetId()); message != nil {
		return r, queue.Admit(message, r.GetCapabilities())
	}
	return r, nil
}

// firstMessage returns nil if there is none.
func firstMessage(request *pb.StartSessionRequest, sessionID string) *pb.SubmitRequest {
	if strings.TrimSpace(request.GetText()) == "" {
		return nil
	}
	message := queue.Request(sessionID, request.GetText())
	message.SpeedMode = request.GetSpeedMode()
	return message
}

func begin(tx *store.Tx, request *pb.StartSessionRequest, workspace *pb.Workspace, c checkout) (*pb.StartSessionResponse, error) {
	r, err := plan(tx, request, workspace)
	if err != nil {
		return nil, err
	}
	if err := session.Insert(tx, r); err != nil {
		return nil, err
	}
	if c.setupID != "" {
		tx.AddedChore()
		err := queue.AddHold(tx, r.GetId(), queue.Hold{Kind: pb.HoldKind_HOLD_KIND_SETUP, Reason: "The worktree is being set up.", SetupID: c.setupID})
		if err != nil {
			return nil, err
		}
	}
	response := &pb.StartSessionResponse{Commit: c.commit, Notices: c.notices}
	if message := firstMessage(request, r.GetId()); message != nil {
		if response.Receipt, err = queue.Submit(tx, message, nil); err != nil {
			return nil, err
		}
	}
	response.Session, err = session.View(tx, r.GetId())
	return response, err
}

// checkOut tries to create the worktree before it looks for one, so that a repeat knows
// the worktree for its own and still waits for the set-up.
func (s *Starter) checkOut(ctx context.Context, request *pb.StartSessionRequest) (c checkout, err error) {
	creating := ctx
	if key := rpc.IdempotencyKey(ctx); key != "" {
		if creating, err = rpc.WithIdempotencyKey(ctx, fmt.Sprintf("start/%x", sha256.Sum256([]byte(key)))); err != nil {
			return c, err
		}
	}
	project := request.GetSession().GetProjectDirectory()
	created, refusal := s.Checkouts.CreateWorktree(creating, &pb.CreateWorktreeRequest{ProjectDirectory: project, Branch: request.GetBranch(), Base: request.GetBase()})
	if !request.GetReuseWorktree() || !fault.Has(refusal, reason.BranchTaken) {
		return checkout{directory: created.GetDirectory(), commit: created.GetCommit(), setupID: created.GetSetupId()}, refusal
	}
	listed, err := s.Checkouts.ListWorktrees(ctx, &pb.ListWorktreesRequest{ProjectDirectory: project})
	if err != nil {
		return c, err
	}
	c = existing(listed, request)
	if c.directory == "" {
		return c, refusal
	}
	return c, nil
}

// existing returns the branch's worktree, which has no directory if there is none.
func existing(listed *pb.ListWorktreesResponse, request *pb.StartSessionRequest) (c checkout) {
	for _, worktree := range listed.GetWorktrees() {
		if worktree.GetBranch() == request.GetBranch() {
			c.directory = worktree.GetDirectory()
		}
	}
	if request.GetBase() != "" {
		c.notices = append(c.notices, "The branch exists, so the base has no effect.")
	}
	for _, setup := range listed.GetSetups() {
		switch {
		case setup.GetDirectory() != c.directory:
		case setup.GetState() == pb.SetupState_SETUP_STATE_RUNNING:
			c.setupID = setup.GetId()
		case setupFailed(setup):
			c.notices = append(c.notices, setup.GetMessage()+" The worktree is used as it is.")
		}
	}
	return c
}
