package conformance_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/png"
	"testing"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestAttachmentsReachTheAgent(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		var picture bytes.Buffer
		expect.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 9, 9))))
		m.Write("screen shot.png", picture.String())
		m.Write("data.csv", "first,line\n"+harness.NumberedLines(5<<19))
		s := m.NewSession(agent, harness.Ask)
		m.MustCLI("send", s.ID, "--attach", "screen shot.png", "--attach", "data.csv")
		s.AwaitSuccess()

		attached := s.Rows()[0].GetUserMessage().GetAttachments()
		expect.Equal(t, "the stored file", m.Read(attached[1].GetPath()) == m.Read("data.csv"), true)
		asImage := map[pb.Agent]string{pb.Agent_AGENT_CODEX: `"input_image"`, pb.Agent_AGENT_CLAUDE: `"media_type":"image/png"`}[agent]
		expect.Contains(t, "request", lastRequest(m), asImage, attached[1].GetPath())

		s.Send(model.Step{Read: attached[1].GetPath()}, model.Step{Text: "{result}"})
		if agent == pb.Agent_AGENT_CODEX {
			s.Answer(harness.Allow) // As for any command.
		}
		s.AwaitSuccess()
		expect.Contains(t, "what the agent read", lastRequest(m), "first,line")

		expect.Equal(t, "delete", expect.Reason(m.DeleteSession(m.Ctx, &pb.DeleteSessionRequest{AppSessionId: s.ID})), "")
		expect.Eventually(t, "the files to go", func() bool { return !m.Exists(attached[0].GetPath()) })
	})
}

func TestUploadsResumeAndAreChecked(t *testing.T) {
	m := harness.New(t)
	s, content := m.NewSession(pb.Agent_AGENT_CODEX, harness.Ask), []byte(harness.NumberedLines(3<<19))
	file := &pb.BeginAttachmentRequest{
		AppSessionId: s.ID, AttachmentId: uuid.NewString(), Name: "log", ByteCount: int64(len(content)), Sha256: fmt.Sprintf("%x", sha256.Sum256(content)),
	}
	next := func() *int64 {
		begun, err := m.BeginAttachment(m.Ctx, file)
		expect.NoError(t, err)
		return begun.NextOffset
	}
	upload := func(offset int64, data []byte) string {
		return expect.Reason(m.UploadAttachment(m.Ctx, &pb.UploadAttachmentRequest{AppSessionId: s.ID, AttachmentId: file.GetAttachmentId(), Offset: offset, Data: data}))
	}
	submit := func(sessionID string) string {
		return expect.Reason(m.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: sessionID, OperationId: uuid.NewString(), AttachmentIds: []string{file.GetAttachmentId()}}))
	}
	first, last := content[:1<<20], content[1<<20:]

	expect.Equal(t, "at first", next(), new(int64(0)))
	expect.Equal(t, "chunks", []string{upload(1<<20, last), upload(0, first[1:]), upload(0, first), upload(1<<20, bytes.ToUpper(last))},
		[]string{"INVALID_CHUNK", "INVALID_CHUNK", "", "HASH_MISMATCH"})
	expect.Equal(t, "again", upload(0, first), "")
	m.Crash("artifacts")
	expect.Equal(t, "after a crash", []any{next(), submit(s.ID)}, []any{new(int64(1 << 20)), "ATTACHMENT_INCOMPLETE"})
	expect.Equal(t, "the rest", []any{upload(0, first), upload(1<<20, last), next() == nil}, []any{"", "", true})
	expect.Equal(t, "submit", []string{submit(m.NewSession(pb.Agent_AGENT_CODEX, harness.Ask).ID), submit(s.ID)}, []string{"ATTACHMENT_NOT_FOUND", ""})

	for reason, spoil := range map[string]func(*pb.BeginAttachmentRequest){
		"ATTACHMENT_ID_TAKEN": func(r *pb.BeginAttachmentRequest) { r.Name = "other" },
		"INVALID_PARAMETERS":  func(r *pb.BeginAttachmentRequest) { r.Name = "../log" },
	} {
		request := proto.CloneOf(file)
		spoil(request)
		expect.Equal(t, "reason", expect.Reason(m.BeginAttachment(m.Ctx, request)), reason)
	}
	file.ByteCount = 2048<<20 + 1
	expect.Equal(t, "too many chunks", expect.Reason(m.BeginAttachment(m.Ctx, file)), "INVALID_PARAMETERS")
}
