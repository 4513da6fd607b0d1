package child

import (
	"context"
	"errors"
	"fmt"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

// Survey says where an agent's program is, which version it has and whether that will do.
func Survey(ctx context.Context, agent *registry.Agent) *pb.AgentStatus {
	p := Program(agent.Program)
	status := &pb.AgentStatus{Agent: agent.ID, TestedVersion: p.Tested}
	path, err := p.Locate()
	if err != nil {
		NoteProblem(status, err)
		return status
	}
	status.Program = path
	status.Version, err = p.readVersion(ctx, nil)
	if err != nil {
		status.Problem = fmt.Sprintf("`%s --version` failed: %v. Install it again with `%s`.", path, err, p.installCommand())
	} else if err := p.refuseOld(status.GetVersion()); err != nil {
		NoteProblem(status, err)
	}
	return status
}

// Describe begins an agent's status with what needs no process. The arguments are those
// with which it signs in.
func (p Program) Describe(status *pb.AgentStatus, target *pb.AgentTarget, signIn ...string) (err error) {
	status.TestedVersion = p.Tested
	status.Program, err = p.Locate()
	if err != nil {
		return err
	}
	status.SignIn, err = p.Launch(target, signIn...)
	return err
}

// NoteProblem says in an agent's status why it cannot be used.
func NoteProblem(status *pb.AgentStatus, err error) {
	failure := fault.From(err)
	status.Problem, status.ProblemReason = failure.Message, string(failure.Reason)
	if old, ok := errors.AsType[tooOldError](err); ok {
		status.Version = old.version
	}
}
