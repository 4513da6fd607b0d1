package traffic

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/soak/record"
)

const (
	// A short output fits in Claude's result. A long one is only in its file.
	shortOutput, longOutput = 10, 1000
	chunkBytes              = 1 << 20
	shortAttachment         = 2000
	wordPace                = 15 * time.Millisecond
)

// A message is what kind to send.
type message struct {
	// lines is zero for one that runs no command.
	lines, attachment int
	steer, endless    bool
	// fleeting messages get one hasty try.
	fleeting bool
	// timeout is that of its command, for Claude.
	timeout time.Duration
}

func (v *visit) anyMessage() message {
	m := message{lines: []int{0, shortOutput, shortOutput, longOutput}[v.random.IntN(4)], fleeting: v.oneIn(10)}
	if v.oneIn(3) {
		m.attachment = []int{shortAttachment, shortAttachment, shortAttachment, chunkBytes + 100}[v.random.IntN(4)]
	}
	return m
}

// compose uploads a message's attachment and gives the model its script.
func (v *visit) compose(ctx context.Context, kind message) *record.Message {
	tag := fmt.Sprint(v.Word, v.numbers.Add(1))
	m := &record.Message{Steer: kind.steer, Reply: words(tag+"r", 40)}
	steps := []model.Step{{Text: m.Reply, Pace: wordPace}}
	if kind.lines > 0 {
		m.Preface, m.Command = words(tag+"p", 8), &record.Command{Tag: tag, Lines: kind.lines, Endless: kind.endless}
		steps = slices.Insert(steps, 0, model.Step{Preface: m.Preface, Command: m.Command.Line(), Timeout: kind.timeout, Pace: wordPace})
	}
	if kind.timeout > 0 {
		steps = append(steps, model.Step{Text: m.Reply}) // For the turn that follows the command's end.
	}
	if kind.attachment > 0 {
		m.Digests = v.upload(ctx, kind.attachment)
	}
	m.Prompt, m.Submitted = v.site.Model.Script(steps...), time.Now()
	v.Messages = append(v.Messages, m)
	return m
}

func (v *visit) send(ctx context.Context, kind message) *record.Message {
	m := v.compose(ctx, kind)
	if kind.fleeting {
		hasty, cancel := context.WithTimeout(withKey(ctx), time.Duration(v.random.IntN(10_000))*time.Microsecond)
		defer cancel()
		_ = v.submit(hasty, v.routes[v.anyRoute()[0]], m) // Either outcome is fine.
		return m
	}
	v.repeatSubmit(ctx, m)
	return m
}

// repeatSubmit is also the first, since nothing may tell them apart.
func (v *visit) repeatSubmit(ctx context.Context, m *record.Message) {
	v.insist(ctx, call{what: "outbox.submit", routes: v.anyRoute(), do: func(ctx context.Context, c api.Clients) error { return v.submit(ctx, c, m) }})
}

func (v *visit) submit(ctx context.Context, c api.Clients, m *record.Message) error {
	request := &pb.SubmitRequest{
		AppSessionId: v.ID, OperationId: uuid.NewSHA1(uuid.Nil, []byte(m.Prompt)).String(), Text: m.Prompt, AttachmentIds: slices.Sorted(maps.Keys(m.Digests)),
	}
	if m.Steer {
		request.SendMode = pb.SendMode_SEND_MODE_STEER
	}
	submitted, err := c.Submit(ctx, request)
	if err != nil {
		return err
	}
	m.Receipts = append(m.Receipts, submitted.GetReceipt().GetMessageId())
	if m.Settled.IsZero() {
		m.Settled = time.Now()
	}
	return nil
}

func (v *visit) cancel(ctx context.Context, m *record.Message) {
	if len(m.Receipts) == 0 {
		return
	}
	m.Cancelled = v.insist(ctx, call{what: "outbox.cancel", routes: v.anyRoute(), fair: []string{"MESSAGE_NOT_WAITING"}, do: func(ctx context.Context, c api.Clients) error {
		_, err := c.CancelMessage(ctx, &pb.CancelMessageRequest{AppSessionId: v.ID, MessageId: m.Receipts[0]})
		return err
	}})
}

// upload returns the attachment's digest by its id.
func (v *visit) upload(ctx context.Context, size int) map[string]string {
	id := uuid.NewString()
	content := bytes.Repeat([]byte("confidential "+v.Word+" "+id+"\n"), size/len(id))[:size]
	announced := &pb.BeginAttachmentRequest{AppSessionId: v.ID, AttachmentId: id, Name: "confidential " + v.Word + ".txt", ByteCount: int64(size), Sha256: digest(content)}
	v.insist(ctx, call{what: "attachment.upload", routes: v.anyRoute(), do: func(ctx context.Context, c api.Clients) error {
		// Each step is a request of its own, and so needs a key of its own.
		begun, err := c.BeginAttachment(withKey(ctx), announced)
		if err != nil {
			return err
		}
		for next := begun.NextOffset; next != nil; {
			chunk := content[*next:min(int(*next)+chunkBytes, size)]
			uploaded, err := c.UploadAttachment(withKey(ctx), &pb.UploadAttachmentRequest{AppSessionId: v.ID, AttachmentId: id, Offset: *next, Data: chunk})
			if err != nil {
				return err
			}
			next = uploaded.NextOffset
		}
		return nil
	}})
	return map[string]string{id: announced.GetSha256()}
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// words returns a text in which no word comes twice.
func words(stem string, count int) string {
	all := []string{"confidential"}
	for i := range count {
		all = append(all, fmt.Sprint(stem, i))
	}
	return strings.Join(all, " ")
}
