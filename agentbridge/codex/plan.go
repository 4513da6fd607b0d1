package codex

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// offerPlan does what Codex leaves to its client: a plan ends the turn, and
// approving it starts another. Both are one run.
func (a *Adapter) offerPlan(ctx context.Context, s *server, spec *pb.RunSpec, run *agent.Run, plan string) error {
	answered := make(chan agent.Answer, 1)
	withdraw := run.Ask(&pb.Request{Subject: &pb.Request_Plan{Plan: &pb.Plan{Text: plan}}}, func(answer agent.Answer) { answered <- answer })
	defer withdraw()
	select {
	case answer := <-answered:
		if !answer.Allowed() {
			return nil
		}
	case <-s.closed:
		return s.exitError()
	case <-ctx.Done():
		return ctx.Err()
	}

	work := proto.CloneOf(spec)
	work.AgentThreadId, work.HasHistory = run.Progress().ThreadID, true
	work.MessageId, work.Text = spec.GetMessageId()+"/approved", "The plan is approved. Carry it out."
	work.Attachments, work.ReplaceMessageId = nil, ""
	work.PermissionMode = pb.PermissionMode_PERMISSION_MODE_ASK
	run.SetMode(work.GetPermissionMode()) // So that a return to plan mode stops it.
	_, err := a.runTurn(ctx, s, work, run)
	return err
}
