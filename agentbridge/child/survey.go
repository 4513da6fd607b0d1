package child

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
	"unicode"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

// Survey says where the program is and which version it has, and no more.
func (p Program) Survey(ctx context.Context, agent pb.Agent) *pb.AgentStatus {
	status := &pb.AgentStatus{Agent: agent, TestedVersion: p.Tested}
	path, err := p.Locate()
	if err != nil {
		status.Problem = fault.From(err).Message
		return status
	}
	command := exec.CommandContext(ctx, path, "--version")
	command.Env, command.WaitDelay = append(os.Environ(), pathFor(path)), time.Second
	printed, err := command.Output()
	if status.Program = path; err != nil {
		status.Problem = fmt.Sprintf("`%s --version` failed: %v. Install it again with `%s`.", path, err, p.Install)
	}
	for word := range strings.FieldsSeq(string(printed)) {
		if unicode.IsDigit(rune(word[0])) {
			status.Version = word
			break
		}
	}
	return status
}
