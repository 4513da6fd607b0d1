package api_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
)

const (
	codex  = pb.Agent_AGENT_CODEX
	claude = pb.Agent_AGENT_CLAUDE
)

type object = harness.Object

func TestMain(m *testing.M) { inprocess.Main(m) }
