package sessions

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// Approve returns `homebase approve`.
func Approve() *cobra.Command {
	var (
		always, deny, cancel bool
		answers, fields      []string
	)
	command := &cobra.Command{
		Use:         "approve SESSION [REQUEST]",
		Short:       "Answer an approval, a question or a plan",
		Annotations: cli.AlsoRemote(),
		Long: "Answer an approval, a question or a plan.\n" +
			"On a terminal, with no request id and no flag, it shows what is waiting and asks.\n" +
			"It prints how the request ended, and exits 6 if a different answer came first or it had expired.",
		Args: cobra.RangeArgs(1, 2),
	}
	command.Flags().BoolVar(&always, "always", false, "allow, and save the request's rules for this session")
	command.Flags().BoolVar(&deny, "deny", false, "say no")
	command.Flags().BoolVar(&cancel, "cancel", false, "close an MCP server's question without a yes or a no")
	command.Flags().StringArrayVar(&answers, "answer", nil, "the `text` that answers a question; give one for each, in order")
	command.Flags().StringArrayVar(&fields, "field", nil, "answer one question by its id, as `id=text`; the fields of a form that you leave out keep their defaults")
	command.MarkFlagsMutuallyExclusive("always", "deny", "cancel", "answer", "field")

	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, args []string) error {
		request, err := pickRequest(session.GetPendingRequests(), args)
		if err != nil {
			return err
		}
		e.Progress().Request(request)
		response := &pb.RespondRequest{Decision: pb.Decision_DECISION_ALLOW, Answers: map[string]string{}}
		questions := request.GetQuestionnaire().GetQuestions()
		switch {
		case always:
			response.Decision = pb.Decision_DECISION_ALLOW_ALWAYS
		case deny:
			response.Decision = pb.Decision_DECISION_DENY
		case cancel:
			response.Decision = pb.Decision_DECISION_CANCEL
		case len(fields) > 0:
			for _, field := range fields {
				id, answer, found := strings.Cut(field, "=")
				if !found {
					return fault.Invalid.New("--field takes id=text, and %q has no equals sign.", field)
				}
				response.Answers[id] = answer
			}
		case len(answers) > len(questions):
			return fault.Invalid.New("There are %d answers for %d questions.", len(answers), len(questions))
		case len(answers) > 0:
			for i, answer := range answers {
				response.Answers[questions[i].GetId()] = answer
			}
		case len(args) == 0 || len(questions) > 0:
			if response, err = confirmRequest(ctx, &e.Console, request, response); err != nil {
				return err
			}
		}
		response.AppSessionId = session.GetId()
		response.RequestId = request.GetId()
		responded, err := c.Respond(ctx, response)
		if err != nil {
			return err
		}
		return showVerdict(&e.Console, request, responded)
	})
}

// showVerdict prints how a request has ended, and fails if that is not as we answered.
func showVerdict(console *cli.Console, request *pb.Request, result *pb.RespondResponse) error {
	request.Answers = result.GetAnswers()
	err := console.Say(result, "%s", view.Verdict(request, result.GetDecision()))
	if err == nil && result.GetOverruled() {
		return fault.Conflict.Because(reason.AnswerOverruled, "%s", view.Overruled(result))
	}
	return err
}

func pickRequest(pending []*pb.Request, args []string) (*pb.Request, error) {
	switch {
	case len(args) > 0:
		return client.ByPrefix(pending, (*pb.Request).GetId, "waiting request", args[0])
	case len(pending) == 0:
		return nil, fault.NotFound.New("Nothing in this session is waiting for an answer.")
	case len(pending) == 1:
		return pending[0], nil
	}
	var choices strings.Builder
	for _, request := range pending {
		choices.WriteString("\n  " + view.ShortID(request.GetId()) + "  " + view.Summary(request))
	}
	return nil, fault.Invalid.New("Several requests are waiting. Name one:%s", choices.String())
}

// confirmRequest has the user decide a request that has been shown as progress. If
// nobody is there to ask, it returns the answer that was given in advance.
func confirmRequest(ctx context.Context, console *cli.Console, request *pb.Request, unattended *pb.RespondRequest) (*pb.RespondRequest, error) {
	screen := console.QuestionScreen()
	keyboard := view.OpenKeyboard(screen)
	if keyboard == nil {
		return unattended, nil
	}
	if screen != console.Progress() {
		screen.Request(request)
	}
	return keyboard.Decide(ctx, request)
}
