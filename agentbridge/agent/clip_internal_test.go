package agent

import (
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestATextThatIsCutSaysSo(t *testing.T) {
	whole := strings.Repeat("a", maxTextBytes)
	fitting, longer := MessageRow(whole), MessageRow(whole+"b")
	clip(fitting)
	clip(longer)
	expect.Equal(t, "added to one that fits", strings.TrimPrefix(fitting.GetAgentMessage().GetText(), whole), "")
	expect.Equal(t, "added to one that does not", strings.TrimPrefix(longer.GetAgentMessage().GetText(), whole), "\n\n[Cut at 16 MiB.]")
}
