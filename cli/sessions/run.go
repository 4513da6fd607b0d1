package sessions

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/projects"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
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

// Run returns `homebase run`.
func Run() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:         "run [PROMPT | -]...",
		Short:       "Send a prompt to an agent in this folder and follow the turn",
		Annotations: cli.AlsoRemote(),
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
	cli.AddEnumFlag(command, &flags.agent, "agent", "start a session with this agent")
	command.Flags().StringVar(&flags.session, "session", "", "continue the session with this `id`, or the start of it")
	cli.AddProfileFlag(command, &flags.profile, "use the agent's account with this `name`")
	command.Flags().StringVar(&flags.worktree, "worktree", "", "work in the worktree of this `branch`, and create both if need be")
	command.Flags().StringVar(&flags.base, "base", "", projects.BaseUsage)
	cli.AddEnumFlag(command, &flags.mode, "permission-mode", "what the agent may do unasked (default ask)")
	command.Flags().StringVar(&flags.model, "model", "", "a model that 'homebase doctor' lists")
	command.Flags().StringVar(&flags.effort, "effort", "", "reasoning effort, such as low or high")
	flags.add(command)
	command.Flags().BoolVar(&flags.detach, "detach", false, "print the session's id and leave the agent working")
	command.Flags().DurationVar(&flags.timeout, "timeout", 0, "stop the run after this long, such as 90s or 10m")
	command.Flags().BoolVar(&flags.waitForApproval, "wait-for-approval", false, "without a terminal, wait for an answer from elsewhere instead of denying")
	command.MarkFlagsMutuallyExclusive("session", "worktree")
	command.MarkFlagsMutuallyExclusive("session", "profile")
	command.MarkFlagsMutuallyExclusive("detach", "timeout")
	_ = command.RegisterFlagCompletionFunc("session", cli.CompleteSession)

	command.RunE = cli.Run(func(ctx context.Context, e *cli.Env, args []string) error {
		// An empty variable in a script must not put the agent to work in this folder.
		if flags.worktree == "" && (flags.base != "" || command.Flags().Changed("worktree")) {
			return fault.Invalid.New("Name a branch with --worktree.")
		}
		if flags.session == "" && command.Flags().Changed("session") {
			return fault.Invalid.New("Name a session with --session, or leave it out to start one.")
		}
		cli.SurviveClosedOutput()
		prompt, err := flags.text(ctx, e, args)
		if err != nil {
			return err
		}
		c, err := e.StartAndConnect(ctx)
		if err != nil {
			return err
		}
		defer c.Close()
		return run(ctx, e, c, &flags, prompt)
	})
	return cli.WithProjectFlag(command)
}

func run(ctx context.Context, e *cli.Env, c *client.Client, flags *runFlags, prompt string) error {
	t := &turn{Env: e, client: c, keyboard: e.Keyboard()}
	send := t.startSession
	if flags.session != "" {
		send = t.continueSession
	}
	if err := send(ctx, flags, prompt); err != nil {
		return err
	}

	if flags.detach {
		if e.JSON {
			return e.Out.Encode(view.Fields{"sessionId": t.session.GetId(), "messageId": t.messageID})
		}
		e.Out.Line(view.Plain, "%s", t.session.GetId())
		if flags.session != "" {
			warnIfHeldNow(ctx, e, c, t.session)
		}
		return nil
	}

	if t.keyboard != nil {
		t.decide = t.keyboard.Decide
	} else if !flags.waitForApproval {
		t.decide = deny
	}
	ctx, cancel := withTimeout(ctx, flags.timeout, "The run was stopped after %s.")
	defer cancel()
	return t.follow(ctx)
}

func deny(context.Context, *pb.Request) (*pb.RespondRequest, error) {
	return &pb.RespondRequest{Decision: pb.Decision_DECISION_DENY}, nil
}
