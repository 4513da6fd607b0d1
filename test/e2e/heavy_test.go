//go:build heavy

package e2e_test

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

func TestAHundredTurnsLeaveNoProcess(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Ctx = context.WithoutCancel(m.Ctx) // Each turn has its own patience.
		s := m.NewSession(agent, harness.Full)
		for range 100 {
			s.Play(model.Step{Command: "true"})
		}
		s.Send(model.Step{Command: harness.Sleep + " | " + harness.Sleep})
		m.AwaitSleeping(2)
		before := m.Processes()
		killMesh(t, m)
		m.Up()
		s.AwaitEnd()
		expect.Eventually(t, "every earlier process to be gone", func() bool {
			return !slices.ContainsFunc(m.Processes(), func(p rig.Process) bool { return slices.Contains(before, p) })
		})
	})
}

// The bytes that it reads stand for time, which no test can judge on a busy computer.
func TestALongHistoryOpensLikeAShortOne(t *testing.T) {
	m := harness.Start(t)
	m.Ctx = context.WithoutCancel(m.Ctx)
	short, long := importCommands(t, m, 10), importCommands(t, m, 50_000)

	coldOpen := func(s *harness.Session, last string) (readBytes, peakBytes int) {
		m.Restart()
		page, err := m.ListRows(m.Ctx, &pb.ListRowsRequest{AppSessionId: s.ID, PageSize: 10})
		expect.NoError(t, err)
		expect.Equal(t, "the last of ten rows", page.GetRows()[9].GetCommand().GetCommandLine(), last)
		for _, service := range m.Status().GetServices() {
			readBytes += figureOf(t, m, service.GetPid(), "io", "rchar:")
			peakBytes += figureOf(t, m, service.GetPid(), "status", "VmHWM:") << 10
		}
		return readBytes, peakBytes
	}
	shortRead, shortPeak := coldOpen(short, "step 9")
	longRead, longPeak := coldOpen(long, "step 49999")
	t.Logf("since the start, it read %d bytes against %d, and held at most %d against %d", longRead, shortRead, longPeak, shortPeak)
	if longRead > shortRead+1<<20 || longRead > 4<<20 || longPeak > shortPeak*11/10 {
		t.Error("the long history costs more")
	}
}

// importCommands imports a conversation in which each command printed 20 KiB.
func importCommands(t *testing.T, m *harness.Mesh, count int) *harness.Session {
	threadID := uuid.NewString()
	folder := strings.NewReplacer("/", "-", "_", "-", ".", "-").Replace(m.Project)
	path := filepath.Join(m.Home, ".claude", "projects", folder, threadID+".jsonl")
	m.Write(path, "")
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	expect.NoError(t, err)
	lines, printed := bufio.NewWriterSize(file, 1<<20), strings.Repeat("0123456789abcdef", 1280)
	fmt.Fprintf(lines, `{"type":"user","uuid":"r0","cwd":%q,"message":{"content":"Go."}}`+"\n", m.Project)
	for i := range count {
		fmt.Fprintf(lines, `{"type":"assistant","uuid":"c%d","parentUuid":"r%[1]d","message":{"content":[{"type":"tool_use","id":"t%[1]d","name":"Bash","input":{"command":"step %[1]d"}}]}}`+"\n", i)
		fmt.Fprintf(lines, `{"type":"user","uuid":"r%d","parentUuid":"c%d","message":{"content":[{"type":"tool_result","tool_use_id":"t%[2]d","content":"%s"}]}}`+"\n", i+1, i, printed)
	}
	expect.NoError(t, errors.Join(lines.Flush(), file.Close()))
	return m.Import(claude, threadID)
}

func figureOf(t *testing.T, m *harness.Mesh, pid int32, file, label string) (figure int) {
	_, rest, _ := strings.Cut(m.Read(fmt.Sprintf("/proc/%d/%s", pid, file)), label)
	_, err := fmt.Sscan(rest, &figure)
	expect.NoError(t, err)
	return figure
}

func TestAPhoneReadsAllOfAHugeOutput(t *testing.T) {
	m := harness.Start(t)
	m.JoinNewRelay()
	phone, s := m.NewLaptop(), m.NewSession(claude, harness.Ask)
	phone.Pair(m.Invitation().Link())
	half := harness.NumberedLines(25 << 20)
	printed, command := half+"THE MARKER\n"+half, "touch ran; sleep 1; cat log; sleep 1; : "+strings.Repeat("word ", 1000)+"end"
	m.Write("log", printed)

	s.Send(model.Step{Command: command})
	s.AwaitRequest()
	expect.Contains(t, "the request", phone.Remote("call", "session.get", fmt.Sprintf(`{"appSessionId": %q}`, s.ID)), command)
	phone.Remote("approve", s.ID)
	s.AwaitOutput(harness.Complete)
	expect.Contains(t, "the search", phone.Remote("output", s.ID, "--grep", "MARKER"), fmt.Sprint(strings.Count(half, "\n")+1, ":THE MARKER"))
	expect.Equal(t, "the download", sha256.Sum256([]byte(phone.Remote("output", s.ID))), sha256.Sum256([]byte(printed)))
}

func TestADocumentThatExplodesIsRefused(t *testing.T) {
	m := harness.Start(t)
	table, quotes := "<table><tr><td colspan=99999999 rowspan=9999>a<tr><td>b</table>", strings.Repeat(">", 2<<20)
	expect.Equal(t, "in memory", expect.Reason(m.ReadWebPage(m.Ctx, &pb.ReadWebPageRequest{Url: m.Status().GetUrl(), Html: &table})), "DOCUMENT_TOO_COMPLEX")
	expect.Equal(t, "in time", expect.Reason(m.RenderMarkdown(m.Ctx, &pb.RenderMarkdownRequest{Markdown: &quotes})), "DOCUMENT_TOO_COMPLEX")
	expect.Equal(t, "restarts", m.Service("preview").GetRestarts(), 0)
}
