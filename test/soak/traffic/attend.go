package traffic

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/soak/record"
)

var socketOnly = []string{record.Socket}

// attend does what the session needs of its user, until a condition holds.
func (v *visit) attend(ctx context.Context, what string, done func() bool) {
	v.site.Await(ctx, what, func() bool {
		v.now = v.get(ctx, v.Session)
		for _, request := range v.now.GetPendingRequests() {
			v.answer(ctx, request)
		}
		run := v.now.GetActiveRun()
		switch {
		case !v.obliging && run != nil && v.endless(run) && v.oneIn(8):
			v.stop(ctx, run.GetId())
		case !v.obliging && run == nil && len(v.now.GetBackgroundRunIds()) > 0:
			v.stopBackground(ctx, v.now.GetBackgroundRunIds()[0])
		case v.now.GetQueueHeld() && !v.leavesHold:
			v.resume(ctx)
		}
		return done()
	})
}

// rest waits for the session to have nothing left to do.
func (v *visit) rest(ctx context.Context) {
	v.attend(ctx, v.Title+" to come to rest", func() bool {
		return v.idle() && !slices.ContainsFunc(v.list(ctx, v.Session).GetRows(), record.Unsettled)
	})
	// A message that was given up on may yet start a run, whose command is no remnant.
	if remains := v.commands(); len(remains) > 0 && v.get(ctx, v.Session).GetActiveAt().AsTime().Equal(v.now.GetActiveAt().AsTime()) {
		v.Remains = remains
	}
}

func (v *visit) idle() bool {
	return v.now.GetState() == pb.SessionState_SESSION_STATE_IDLE && (v.now.GetQueuedCount() == 0 || v.leavesHold)
}

func (v *visit) endless(run *pb.Run) bool {
	return slices.ContainsFunc(v.Messages, func(m *record.Message) bool {
		return slices.Contains(m.Receipts, run.GetMessageId()) && m.Command != nil && m.Command.Endless
	})
}

func (v *visit) answer(ctx context.Context, request *pb.Request) {
	answer := &pb.RespondRequest{AppSessionId: v.ID, RequestId: request.GetId(), Decision: pb.Decision_DECISION_ALLOW}
	if !v.obliging && v.oneIn(6) {
		answer.Decision = pb.Decision_DECISION_DENY
	}
	// One answer must do, so another would hide a lost one.
	if v.answered[request.GetId()] {
		return
	}
	v.answered[request.GetId()] = true
	for _, m := range v.Messages {
		if m.Command != nil && strings.Contains(request.GetCommand().GetCommandLine(), m.Command.Line()) && answer.GetDecision() == pb.Decision_DECISION_ALLOW {
			m.Command.Allowed = true
		}
	}
	v.insist(ctx, call{what: "run.respond", routes: v.anyRoute(), do: func(ctx context.Context, c api.Clients) error {
		_, err := c.Respond(ctx, answer)
		return err
	}})
}

// stop asks once for each run, which must do.
func (v *visit) stop(ctx context.Context, runID string) {
	if runID == "" || v.Stopped[runID] {
		return
	}
	v.Stopped[runID] = true
	v.insist(ctx, call{what: "run.interrupt", routes: v.anyRoute(), do: func(ctx context.Context, c api.Clients) error {
		_, err := c.Interrupt(ctx, &pb.InterruptRequest{AppSessionId: v.ID, RunId: runID})
		return err
	}})
}

func (v *visit) stopBackground(ctx context.Context, runID string) {
	for _, id := range v.now.GetBackgroundRunIds() {
		v.Stopped[id] = true
	}
	v.insist(ctx, call{what: "run.stopBackground", routes: v.anyRoute(), fair: []string{"RUN_IN_PROGRESS"}, do: func(ctx context.Context, c api.Clients) error {
		_, err := c.StopBackground(ctx, &pb.StopBackgroundRequest{AppSessionId: v.ID, RunId: runID})
		return err
	}})
}

// resume first decides about each message that may have reached the agent.
func (v *visit) resume(ctx context.Context) {
	request := &pb.ResumeQueueRequest{AppSessionId: v.ID}
	for _, waiting := range v.queue(ctx, v.Session) {
		i := slices.IndexFunc(v.Messages, func(m *record.Message) bool { return m.Prompt == waiting.GetText() })
		if i < 0 || waiting.GetState() != pb.MessageState_MESSAGE_STATE_UNCERTAIN {
			continue
		}
		if m := v.Messages[i]; v.oneIn(2) && len(m.Receipts) > 0 {
			m.Doubted++
			v.cancel(ctx, m)
		} else {
			m.Doubted, m.Resent, request.ResendUncertain = m.Doubted+1, m.Resent+1, true
		}
	}
	v.insist(ctx, call{what: "outbox.resume", routes: v.anyRoute(), fair: []string{"DELIVERY_UNCERTAIN"}, do: func(ctx context.Context, c api.Clients) error {
		_, err := c.ResumeQueue(ctx, request)
		return err
	}})
}

// commands returns the session's commands that are running.
func (v *visit) commands() (running []string) {
	for _, process := range v.site.Processes() {
		for _, m := range v.Messages {
			if m.Command != nil && strings.HasPrefix(process.CommandLine, "/bin/sh "+m.Command.Line()) {
				running = append(running, process.CommandLine)
			}
		}
	}
	return running
}

// files returns what artifacts holds for the session.
func (v *visit) files(ctx context.Context) (files []string) {
	folder := filepath.Join(v.site.Dir().Attachments(), v.ID)
	if _, err := os.Stat(folder); err == nil {
		files = append(files, folder)
	}
	v.insist(ctx, call{what: "a list of outputs", routes: socketOnly, do: func(ctx context.Context, c api.Clients) error {
		listed, err := c.ListArtifacts(ctx, &pb.ListArtifactsRequest{SessionId: v.ID, Limit: 1})
		for _, output := range listed.GetArtifacts() {
			files = append(files, output.String())
		}
		return err
	}})
	return files
}
