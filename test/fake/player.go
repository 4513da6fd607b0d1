package fake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/google/uuid"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/output"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

// The tokens that each step uses.
const (
	InputTokens  = 100
	CachedTokens = 20
	OutputTokens = 10
)

// A player takes the steps of one run, or of one subagent.
type player struct {
	adapter *Adapter
	session *session
	spec    *pb.RunSpec
	run     *agent.Run

	// backgroundCtx ends when the run is stopped, or else with the session.
	backgroundCtx context.Context
	background    sync.WaitGroup
}

// playRun plays a script, and then those of the steers that joined it.
func (p *player) playRun(ctx context.Context, steps []model.Step) error {
	backgroundCtx, stopBackground := context.WithCancel(p.session.ctx)
	p.backgroundCtx = backgroundCtx
	defer func() {
		if ctx.Err() != nil {
			stopBackground()
			p.background.Wait()
		}
	}()

	for scripts := [][]model.Step{steps}; len(scripts) > 0; {
		played := make(chan struct{})
		var err error
		go func() {
			defer close(played)
			_, err = p.play(ctx, scripts[0])
		}()
		joined := p.adapter.takeSteers(p.run, played)
		if err != nil {
			return err
		}
		scripts = append(scripts[1:], joined...)
	}
	return nil
}

// play takes steps up to the first text, which it returns.
func (p *player) play(ctx context.Context, steps []model.Step) (string, error) {
	for _, step := range steps {
		if err := p.take(ctx, step); err != nil || step.Text != "" {
			return step.Text, err
		}
	}
	return p.play(ctx, []model.Step{{Text: "Done."}})
}

func (p *player) take(ctx context.Context, step model.Step) error {
	if step.Text == "" {
		if err := hold(ctx, step); err != nil {
			return err
		}
	}
	p.run.AddUsage(InputTokens, CachedTokens, OutputTokens)
	if step.UsedPercent > 0 {
		p.run.LimitRead("five_hour", 5*60, float64(step.UsedPercent), model.WindowResetsAt().Unix())
	}
	if step.Reasoning != "" {
		p.run.Put(uuid.NewString(), agent.Completed, agent.ReasoningRow(step.Reasoning))
	}

	switch {
	case step.Text != "":
		return p.say(ctx, step)
	case step.Command != "":
		return p.runCommand(ctx, step)
	case step.Edit != nil:
		return p.edit(ctx, step)
	case step.Delegate != "":
		return p.delegate(ctx, step)
	case step.Question != "":
		return p.askQuestion(ctx, step)
	case step.Plan != "":
		_, err := p.run.AwaitAnswer(ctx, &pb.Request{Subject: &pb.Request_Plan{Plan: &pb.Plan{Text: step.Plan}}})
		return err
	case !step.LimitResetsAt.IsZero():
		return &agent.UsageLimitError{Message: "The plan is used up.", ResetsAt: step.LimitResetsAt.Unix()}
	case step.Status == http.StatusTooManyRequests:
		return agent.RateLimited(http.StatusText(step.Status))
	case step.Status != 0:
		return agent.ModelError(http.StatusText(step.Status))
	case step.Hold != nil:
		return nil
	default:
		return fmt.Errorf("the fake agent cannot play %+v", step)
	}
}

func hold(ctx context.Context, step model.Step) error {
	if step.Hold != nil {
		select {
		case <-step.Hold:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// say streams a text word by word.
func (p *player) say(ctx context.Context, step model.Step) error {
	key := uuid.NewString()
	first, rest, more := strings.Cut(step.Text, " ")
	p.run.Put(key, agent.Open, agent.MessageRow(first))
	if err := hold(ctx, step); err != nil {
		p.run.Put(key, agent.Interrupted, agent.MessageRow(first))
		return err
	}
	if more {
		for word := range strings.SplitSeq(rest, " ") {
			p.run.Append(key, " "+word)
		}
	}
	p.run.Put(key, agent.Completed, agent.MessageRow(step.Text))
	return nil
}

func (p *player) askQuestion(ctx context.Context, step model.Step) error {
	question := &pb.Question{Id: "question", Text: step.Question, Multiple: step.Multiple}
	for _, label := range step.Choices {
		question.Choices = append(question.Choices, &pb.Choice{Label: label})
	}
	questionnaire := &pb.Questionnaire{Questions: []*pb.Question{question}}
	_, err := p.run.AwaitAnswer(ctx, &pb.Request{Subject: &pb.Request_Questionnaire{Questionnaire: questionnaire}})
	return err
}

// open puts a step's row and asks if the mode says so. It ends the row of a step that
// may not be taken.
func (p *player) open(ctx context.Context, step model.Step, key string, row *pb.Row, rule string) (allowed bool, err error) {
	p.run.Put(key, agent.Open, row)
	mode := cmp.Or(p.run.Root().Mode(), p.spec.GetPermissionMode())
	asks := step.Escalate || mode == pb.PermissionMode_PERMISSION_MODE_ASK || mode == pb.PermissionMode_PERMISSION_MODE_PLAN
	if !asks || slices.Contains(p.spec.GetAllowedRules(), rule) {
		return true, nil
	}
	request := agent.Approval(row, "")
	request.AlwaysRules = []string{rule}
	answer, err := p.run.AwaitAnswer(ctx, request)
	switch {
	case err != nil:
		p.run.Put(key, agent.Interrupted, row)
	case !answer.Allowed():
		p.run.Put(key, agent.Denied, row)
	}
	return answer.Allowed(), err
}

// do does the work of an open row, at once or in the background, and ends the row.
func (p *player) do(ctx context.Context, step model.Step, key string, row *pb.Row, work func(context.Context) error) error {
	finish := func(ctx context.Context) {
		err := work(ctx)
		switch {
		case ctx.Err() != nil:
			p.run.Put(key, agent.Interrupted, row)
		case err != nil:
			p.run.Put(key, agent.Failed, row)
		default:
			p.run.Put(key, agent.Completed, row)
		}
	}
	if !step.Background {
		finish(ctx)
		return ctx.Err()
	}
	p.run.Put(key, agent.Background, row)
	p.background.Add(1)
	p.session.background.Go(func() {
		defer p.background.Done()
		finish(p.backgroundCtx)
	})
	return nil
}

func (p *player) directory() string {
	workspace := p.spec.GetTarget().GetWorkspace()
	return filepath.Join(workspace.GetDirectory(), workspace.GetSubfolder())
}

// runCommand allows a command always under the rule of its first word.
func (p *player) runCommand(ctx context.Context, step model.Step) error {
	key := uuid.NewString()
	command := &pb.Command{CommandLine: step.Command}
	row := agent.CommandRow(command)
	allowed, err := p.open(ctx, step, key, row, strings.Fields(step.Command)[0])
	if !allowed {
		return err
	}
	return p.do(ctx, step, key, row, func(ctx context.Context) error { return p.shell(ctx, key, command) })
}

// shell runs a command, records what it prints and sets its exit code.
func (p *player) shell(ctx context.Context, key string, command *pb.Command) error {
	printed, err := os.CreateTemp(p.adapter.world.Root, "output")
	if err != nil {
		return err
	}
	defer printed.Close()
	source, err := os.Open(printed.Name())
	if err != nil {
		return err
	}
	recorder := p.run.Output(key, command.GetCommandLine())
	recorder.Follow(source)
	defer recorder.Finish(func(progress output.Progress) output.Ending {
		return output.Ending{Incomplete: progress.Limited || progress.Failed}
	})

	process := p.adapter.world.Command(ctx, "sh", "-c", command.GetCommandLine())
	process.Dir = p.directory()
	process.Stdout, process.Stderr = printed, printed
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	err = process.Run()
	if code := process.ProcessState.ExitCode(); code >= 0 {
		command.ExitCode = new(int32(code))
	}
	return err
}

// edit allows an edit always under the rule "edit".
func (p *player) edit(ctx context.Context, step model.Step) error {
	key, edit := uuid.NewString(), step.Edit
	diff := &pb.FileDiff{Path: edit.Path, Kind: pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE, Diff: agent.Hunk(edit.Old, edit.New)}
	switch {
	case edit.Delete:
		diff.Kind = pb.FileChangeKind_FILE_CHANGE_KIND_DELETE
	case edit.Old == "":
		diff.Kind = pb.FileChangeKind_FILE_CHANGE_KIND_ADD
	}
	row := agent.FileChangeRow(&pb.FileChange{Files: []*pb.FileDiff{diff}})
	allowed, err := p.open(ctx, step, key, row, "edit")
	if !allowed {
		return err
	}
	return p.do(ctx, step, key, row, func(context.Context) error { return apply(edit) })
}

func apply(edit *model.Edit) error {
	if edit.Delete {
		return os.Remove(edit.Path)
	}
	if edit.Old == "" {
		return rig.WriteFile(edit.Path, edit.New+"\n")
	}
	content, err := os.ReadFile(edit.Path)
	if err != nil {
		return err
	}
	if !strings.Contains(string(content), edit.Old) {
		return errors.New("the file lacks the old line")
	}
	return rig.WriteFile(edit.Path, strings.Replace(string(content), edit.Old, edit.New, 1))
}

func (p *player) delegate(ctx context.Context, step model.Step) error {
	key := uuid.NewString()
	subagent := &player{adapter: p.adapter, session: p.session, spec: p.spec, run: p.run.Thread(key), backgroundCtx: p.backgroundCtx}
	row := agent.SubagentRow(subagent.run, "Subagent", step.Delegate)
	p.run.Put(key, agent.Open, row)
	return p.do(ctx, step, key, row, func(ctx context.Context) (err error) {
		subagent.run.Put("prompt", agent.Completed, agent.UserRow(step.Delegate, false))
		row.GetSubagent().Result, err = subagent.play(ctx, p.adapter.world.Model.Lookup(step.Delegate))
		return err
	})
}
