package sessions

import (
	"cmp"
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/projects"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// startSession makes a session for a prompt, and sends that.
func (t *turn) startSession(ctx context.Context, flags *runFlags, prompt string) error {
	here, err := t.AddProject(ctx, t.client, "")
	if err != nil {
		return err
	}
	// The service would refuse too, but could not name the flags.
	if cmp.Or(flags.agent, here.GetProject().GetSettings().GetDefaults().GetAgent()) == pb.Agent_AGENT_UNSPECIFIED {
		return fault.Invalid.New("Choose an agent with %s, or give this project a default with %s.", cli.AgentChoices(), t.Hint("project set --agent NAME"))
	}
	if t.keyboard != nil || flags.worktree == "" {
		if err := projects.OfferTrust(ctx, t.Env, t.client, t.keyboard, here); err != nil {
			return err
		}
	}
	request := &pb.StartSessionRequest{
		Session: &pb.CreateSessionRequest{
			ProjectDirectory: client.DirectoryOf(here), Subfolder: here.GetSubfolder(), Agent: flags.agent, Profile: flags.profile,
			PermissionMode: flags.mode, Model: flags.model, ReasoningEffort: flags.effort,
		},
		Branch: flags.worktree, Base: flags.base, ReuseWorktree: true,
	}
	if flags.fast {
		request.SpeedMode = pb.SpeedMode_SPEED_MODE_FAST
	}
	// Attachments need the session, and a branch may have agent settings to ask about.
	if len(flags.attach) == 0 && flags.worktree == "" {
		request.Text = prompt
	}
	started, err := callWithGrace(ctx, t.client.StartSession, request)
	if err != nil {
		return projects.WithBranchAdvice(err)
	}

	t.session = started.GetSession()
	t.messageID = started.GetReceipt().GetMessageId()
	if t.messageID != "" {
		return nil
	}
	if flags.worktree != "" {
		if err := t.enterWorktree(ctx, flags.worktree, started); err != nil {
			return t.discard(ctx, err)
		}
	}
	err = t.submit(ctx, flags, prompt)
	if fault.Is(err, fault.Rejected) || fault.Is(err, fault.Invalid) || fault.Is(err, fault.Canceled) {
		return t.discard(ctx, err)
	}
	return err
}

// enterWorktree shows the session's worktree and its set-up, and returns once that has succeeded.
func (t *turn) enterWorktree(ctx context.Context, branch string, started *pb.StartSessionResponse) error {
	directory := t.session.GetProjectDirectory()
	created := started.GetCommit() != ""
	if created {
		projects.AnnounceWorktree(t.Env, branch, started.GetCommit(), directory)
	} else {
		t.Progress().Line(view.Dim, "Working in %s.", view.OneLine(directory))
	}
	for _, notice := range started.GetNotices() {
		t.Progress().Line(view.Yellow, "%s", view.Prose(notice))
	}

	if id := t.session.GetSetupId(); id != "" {
		if _, err := projects.AwaitSetup(ctx, t.Env, t.client, id, created); err != nil {
			return fault.WithAdvice(err, "Nothing was sent. Run this again to use the worktree as it is.")
		}
	}
	return t.offerTrust(ctx)
}

// discard deletes a new session unless it has got a message, as it may from another device.
// It returns the cause, since a failure here leaves only an empty session.
func (t *turn) discard(ctx context.Context, cause error) error {
	ctx = context.WithoutCancel(ctx)
	found, err := t.client.GetSession(ctx, &pb.GetSessionRequest{AppSessionId: t.session.GetId()})
	if now := found.GetSession(); err == nil && now.GetQueuedCount() == 0 && now.GetActiveRun() == nil && now.GetLastRunEndedAt() == nil {
		_, _ = t.client.DeleteSession(ctx, &pb.DeleteSessionRequest{AppSessionId: now.GetId()})
	}
	return cause
}

// continueSession sends a prompt to a session that exists.
func (t *turn) continueSession(ctx context.Context, flags *runFlags, prompt string) error {
	session, err := t.client.FindSession(ctx, flags.session)
	if err != nil {
		return err
	}
	if flags.agent != pb.Agent_AGENT_UNSPECIFIED && flags.agent != session.GetAgent() {
		return fault.Invalid.New("This session's agent is %s, and a session keeps its agent.", view.Name(session.GetAgent()))
	}
	t.session = session
	if err := t.offerTrust(ctx); err != nil {
		return err
	}
	updated, err := updateSession(ctx, t.Env, t.client, &pb.UpdateSessionRequest{
		AppSessionId: session.GetId(), PermissionMode: cli.IfGiven(flags.mode), Model: cli.IfGiven(flags.model), ReasoningEffort: cli.IfGiven(flags.effort),
	}, t.keyboard)
	if err != nil {
		return err
	}
	before, err := t.client.ListRows(ctx, &pb.ListRowsRequest{AppSessionId: session.GetId(), PageSize: 1})
	if err != nil {
		return err
	}
	t.session, t.seq = updated.GetSession(), before.GetSeq()
	return t.submit(ctx, flags, prompt)
}

func (t *turn) offerTrust(ctx context.Context) error {
	added, err := t.AddProject(ctx, t.client, t.session.GetProjectDirectory())
	if err != nil {
		return err
	}
	added.Subfolder = t.session.GetSubfolder()
	return projects.OfferTrust(ctx, t.Env, t.client, t.keyboard, added)
}

func (t *turn) submit(ctx context.Context, flags *runFlags, prompt string) error {
	submitted, err := flags.submit(ctx, t.client, t.Progress(), t.session.GetId(), prompt)
	t.messageID = submitted.GetReceipt().GetMessageId()
	return err
}
