package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/rig"
)

// A recording is how Homebase started an agent and what it said in a first turn. The
// baselines play it back, so they ask the same work of the agent.
type recording struct{ words, environment, lines []string }

// record plays a turn with a wrapper around the agent.
func (m *mesh) record(ctx context.Context, agent pb.Agent) (r recording, _ error) {
	const script = `printf '%s\n' "$@" >"$0.words"; env >"$0.environment"
		while read -r line; do printf '%s\n' "$line" >>"$0.lines"; printf '%s\n' "$line"; done | "$@"`
	prefix := filepath.Join(m.Root, agent.String())
	wrap := func(words ...string) error {
		_, err := m.UpdateProject(ctx, &pb.UpdateProjectRequest{ProjectId: m.projectID, Wrapper: &pb.Wrapper{Words: words}})
		return err
	}
	if err := wrap("sh", "-c", script, prefix); err != nil {
		return r, err
	}
	_, err := m.askOnce(ctx, agent)
	for name, into := range map[string]*[]string{".words": &r.words, ".environment": &r.environment, ".lines": &r.lines} {
		content, readErr := os.ReadFile(prefix + name)
		*into, err = strings.Split(strings.TrimSpace(string(content)), "\n"), errors.Join(err, readErr)
	}
	for _, pid := range m.Find("sh -c " + script) {
		_ = syscall.Kill(pid, syscall.SIGTERM) // It may be on its way out.
	}
	m.endAgents(ctx)
	return r, errors.Join(err, wrap())
}

func (r recording) start(ctx context.Context, world *rig.World, words []string) (*driver, error) {
	command := world.Command(ctx, words[0], words[1:]...)
	command.Env = r.environment
	return drive(command)
}

// all returns the lines that contain a marker.
func (r recording) all(marker string) []string {
	return slices.DeleteFunc(slices.Clone(r.lines), func(line string) bool { return !strings.Contains(line, marker) })
}

// line returns the one that contains a marker.
func (r recording) line(marker string) string { return strings.Join(r.all(marker), "\n") }

// withField sets a string in a line of JSON.
func withField(line, name, value string) string {
	before, rest, _ := strings.Cut(line, `"`+name+`":"`)
	_, after, _ := strings.Cut(rest, `"`)
	return fmt.Sprintf(`%s%q:%q%s`, before, name, value, after)
}

// A directCodex is one thread. Its first turn starts the process. It leaves out
// Homebase's questions about the account and the configuration.
type directCodex struct {
	recording
	process  *driver
	threadID string
}

func (c *directCodex) ask(ctx context.Context, world *rig.World) (milliseconds float64, err error) {
	time.Sleep(pause)
	start := time.Now()
	if c.process == nil {
		if err := c.open(ctx, world); err != nil {
			return 0, err
		}
	}
	request := withField(withField(c.line(`"turn/start"`), "threadId", c.threadID), "clientUserMessageId", uuid.NewString())
	if _, err := c.process.exchange(request, `"item/agentMessage/delta"`); err != nil {
		return 0, err
	}
	milliseconds = millisecondsSince(start)
	_, err = c.process.await(`"turn/completed"`)
	return milliseconds, err
}

func (c *directCodex) open(ctx context.Context, world *rig.World) (err error) {
	if c.process, err = c.start(ctx, world, c.words); err != nil {
		return err
	}
	if _, err := c.process.exchange(c.line(`"initialize"`), `"result"`); err != nil {
		return err
	}
	started, err := c.process.exchange(c.line(`"initialized"`)+"\n"+c.line(`"thread/start"`), `"result"`)
	var reply struct {
		Result struct{ Thread struct{ ID string } }
	}
	err = errors.Join(err, json.Unmarshal(started, &reply))
	c.threadID = reply.Result.Thread.ID
	return err
}

func (c *directCodex) close() {
	if c.process != nil {
		c.process.close()
	}
}

// A directClaude is one conversation. A turn after close resumes it in a new process.
type directClaude struct {
	recording
	process  *driver
	threadID string
	replies  []string // to the requests that the process has yet to make
}

func (c *directClaude) ask(ctx context.Context, world *rig.World, prompt string) (milliseconds float64, err error) {
	time.Sleep(pause)
	start := time.Now()
	if c.process == nil {
		if err := c.open(ctx, world); err != nil {
			return 0, err
		}
	}
	if err := c.process.send(withField(withField(c.line(`"type":"user"`), "text", prompt), "uuid", uuid.NewString())); err != nil {
		return 0, err
	}
	if err := c.await(`"text_delta"`); err != nil {
		return 0, err
	}
	milliseconds = millisecondsSince(start)
	return milliseconds, c.await(`"state":"completed"`)
}

func (c *directClaude) open(ctx context.Context, world *rig.World) (err error) {
	option := "--resume="
	if c.threadID == "" {
		option, c.threadID = "--session-id=", uuid.NewString()
	}
	words := slices.DeleteFunc(slices.Clone(c.words), func(word string) bool { return strings.HasPrefix(word, "--session-id=") })
	if c.process, err = c.start(ctx, world, append(words, option+c.threadID)); err != nil {
		return err
	}
	c.replies = c.all(`"control_response"`)
	if err := c.process.send(c.line(`"subtype":"initialize"`)); err != nil {
		return err
	}
	return c.await(`"control_response"`)
}

// await answers Claude's requests until a line contains a marker.
func (c *directClaude) await(marker string) error {
	for {
		line, err := c.process.output.ReadString('\n')
		if err != nil || strings.Contains(line, marker) {
			return err
		}
		if !strings.Contains(line, `"type":"control_request"`) {
			continue
		}
		var request struct {
			ID string `json:"request_id"`
		}
		if err := json.Unmarshal([]byte(line), &request); err != nil || len(c.replies) == 0 {
			return fmt.Errorf("the recording has no reply to %.300s", line)
		}
		if err := c.process.send(withField(c.replies[0], "request_id", request.ID)); err != nil {
			return err
		}
		c.replies = c.replies[1:]
	}
}

func (c *directClaude) close() {
	if c.process != nil {
		c.process.close()
		c.process = nil
	}
}
