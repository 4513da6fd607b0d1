package child

import (
	"context"
	"fmt"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

// Survey says where the program is, which version it has and whether that will do.
func (p Program) Survey(ctx context.Context, agent pb.Agent) *pb.AgentStatus {
	status := &pb.AgentStatus{Agent: agent, TestedVersion: p.Tested}
	path, err := p.Locate()
	if err != nil {
		status.Problem = fault.From(err).Message
		return status
	}
	status.Program = path
	status.Version, err = p.readVersion(ctx, nil)
	if err != nil {
		status.Problem = fmt.Sprintf("`%s --version` failed: %v. Install it again with `%s`.", path, err, p.installCommand())
	} else if err := p.refuseOld(status.GetVersion()); err != nil {
		status.Problem = fault.From(err).Message
	}
	return status
}
