package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

type runFlags struct {
	messageFlags
	agent            pb.Agent
	session, profile string
	worktree, base   string
	mode             pb.PermissionMode
	model, effort    string
	detach           bool
	timeout          time.Duration
	waitForApproval  bool
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run [PROMPT | -]...",
		Short: "Send a prompt to an agent in this folder and follow the turn",
		Long: `Send a prompt to an agent in this folder and follow the turn. It starts the mesh if needed.
What you leave out comes from the project's defaults, which 'homebase project' shows.

When standard output is not a terminal, it gets only the final answer. With no terminal to
ask on, requests are denied. Ctrl-C stops the run.

Exit status: 0 succeeded, 1 failed, 3 a request was denied, 4 usage limit, 124 timed out, 130 stopped.`,
		Example: `  homebase run --agent codex "Fix the failing test"
  homebase run --session 3f2a "Now add a changelog entry"
  homebase run --agent claude --worktree fix-login "Fix the login form"
  git diff | homebase run --agent claude "Review this change" - > review.md`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	addEnumFlag(command, &flags.agent, "agent", "start a session with this agent")
	command.Flags().StringVar(&flags.session, "session", "", "continue the session with this `id`, or the start of it")
	a.addProfileFlag(command, &flags.profile, "use the agent's account with this `name`")
	command.Flags().StringVar(&flags.worktree, "worktree", "", "work in the worktree of this `branch`, and create both if need be")
	command.Flags().StringVar(&flags.base, "base", "", baseUsage)
	addEnumFlag(command, &flags.mode, "permission-mode", "what the agent may do unasked (default ask)")
	command.Flags().StringVar(&flags.model, "model", "", "a model that 'homebase doctor' lists")
	command.Flags().StringVar(&flags.effort, "effort", "", "reasoning effort, such as low or high")
	flags.add(command)
	command.Flags().BoolVar(&flags.detach, "detach", false, "print the session's id and leave the agent working")
	command.Flags().DurationVar(&flags.timeout, "timeout", 0, "stop the run after this long, such as 90s or 10m")
	command.Flags().BoolVar(&flags.waitForApproval, "wait-for-approval", false, "without a terminal, wait for an answer from elsewhere instead of denying")
	command.MarkFlagsMutuallyExclusive("session", "worktree")
	command.MarkFlagsMutuallyExclusive("session", "profile")
	command.MarkFlagsMutuallyExclusive("detach", "timeout")
	_ = command.RegisterFlagCompletionFunc("session", a.completeSession)

	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		// An empty variable in a script must not put the agent to work in this folder.
		if flags.worktree == "" && (flags.base != "" || command.Flags().Changed("worktree")) {
			return fault.Invalid.New("Name a branch with --worktree.")
		}
		if flags.session == "" && command.Flags().Changed("session") {
			return fault.Invalid.New("Name a session with --session, or leave it out to start one.")
		}
		surviveClosedOutput()
		prompt, err := flags.readText(ctx, a, args)
		if err != nil {
			return err
		}
		if err := a.ensureMesh(ctx); err != nil {
			return err
		}
		return a.withClient(ctx, func(c *client) error { return a.run(ctx, c, &flags, prompt) })
	}
	return command
}

func (a *app) run(ctx context.Context, c *client, flags *runFlags, prompt string) error {
	keyboard := a.keyboard()
	session, err := a.openSession(ctx, c, flags, keyboard)
	if err != nil {
		return err
	}
	// Taken first, so that no row of the run can come before it.
	before, err := c.ListRows(ctx, &pb.ListRowsRequest{AppSessionId: session.GetId(), PageSize: 1})
	if err != nil {
		return err
	}
	submitted, err := flags.submit(ctx, c, a.progress(), session.GetId(), prompt)
	if err != nil {
		if flags.session == "" && (fault.Is(err, fault.Rejected) || fault.Is(err, fault.Invalid)) {
			_, _ = c.DeleteSession(ctx, &pb.DeleteSessionRequest{AppSessionId: session.GetId()}) // It is empty.
		}
		return err
	}
	t := &turn{app: a, client: c, session: session, messageID: submitted.GetReceipt().GetMessageId()}

	if flags.detach {
		if a.json {
			return a.out.Object(view.Fields{"sessionId": session.GetId(), "messageId": t.messageID})
		}
		a.out.Line(view.Plain, "%s", session.GetId())
		a.warnIfHeldNow(ctx, c, session)
		return nil
	}

	if keyboard != nil {
		t.decide = keyboard.Decide
	} else if !flags.waitForApproval {
		t.decide = deny
	}
	if flags.timeout > 0 {
		// Not a deadline, which a service could report before we see it ourselves.
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		time.AfterFunc(flags.timeout, func() { cancel(fault.Timeout.New("The run was stopped after %s.", flags.timeout)) })
	}
	return t.follow(ctx, before.GetSeq())
}

func deny(context.Context, *pb.Request) (*pb.RespondRequest, error) {
	return &pb.RespondRequest{Decision: pb.Decision_DECISION_DENY}, nil
}

func (a *app) newSession(ctx context.Context, c *client, flags *runFlags, keyboard *view.Keyboard) (*pb.Session, error) {
	here, err := c.addProject(ctx, "")
	if err != nil {
		return nil, err
	}
	// The service would refuse too, but only after a worktree had been made.
	if cmp.Or(flags.agent, here.GetProject().GetSettings().GetDefaults().GetAgent()) == pb.Agent_AGENT_UNSPECIFIED {
		return nil, fault.Invalid.New("Choose an agent with --agent codex or --agent claude, or give this project a default with %s.",
			a.hint("project set --agent NAME"))
	}
	if flags.worktree != "" {
		subfolder := here.GetSubfolder()
		if here, err = a.enterWorktree(ctx, c, keyboard, here, flags.worktree, flags.base); err != nil {
			return nil, err
		}
		if err := a.enterSubfolder(ctx, c, here, subfolder); err != nil {
			return nil, err
		}
	}
	if err := a.offerTrust(ctx, c, keyboard, here); err != nil {
		return nil, err
	}
	created, err := c.CreateSession(ctx, &pb.CreateSessionRequest{
		ProjectDirectory: directoryOf(here), Subfolder: here.GetSubfolder(), Agent: flags.agent, Profile: flags.profile,
		PermissionMode: flags.mode, Model: flags.model, ReasoningEffort: flags.effort,
	})
	return created.GetSession(), err
}

func (a *app) openSession(ctx context.Context, c *client, flags *runFlags, keyboard *view.Keyboard) (*pb.Session, error) {
	if flags.session == "" {
		return a.newSession(ctx, c, flags, keyboard)
	}
	session, err := c.session(ctx, flags.session)
	if err != nil {
		return nil, err
	}
	if flags.agent != pb.Agent_AGENT_UNSPECIFIED && flags.agent != session.GetAgent() {
		return nil, fault.Invalid.New("This session's agent is %s, and a session keeps its agent.", view.Name(session.GetAgent()))
	}
	added, err := c.addProject(ctx, session.GetProjectDirectory())
	if err != nil {
		return nil, err
	}
	added.Subfolder = session.GetSubfolder()
	if err := a.offerTrust(ctx, c, keyboard, added); err != nil {
		return nil, err
	}
	updated, err := a.updateSession(ctx, c, &pb.UpdateSessionRequest{
		AppSessionId: session.GetId(), PermissionMode: ifGiven(flags.mode), Model: ifGiven(flags.model), ReasoningEffort: ifGiven(flags.effort),
	}, keyboard)
	return updated.GetSession(), err
}

func ifGiven[T comparable](value T) *T {
	var unset T
	if value == unset {
		return nil
	}
	return &value
}
