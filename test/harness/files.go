package harness

import (
	"fmt"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

// Git runs Git in the project, where it must succeed.
func (c *Client) Git(args ...string) {
	c.t.Helper()
	settings := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}
	if result := c.Run(c.Command(c.Ctx, "git", append(settings, args...)...)); result.Status != 0 {
		c.t.Fatalf("git %q: %s", args, result.Stderr)
	}
}

// CommitAll writes files, and commits them with every other change.
func (c *Client) CommitAll(files map[string]string) {
	c.t.Helper()
	for name, content := range files {
		c.Write(name, content)
	}
	c.Git("add", ".")
	c.Git("commit", "--allow-empty", "--message=Change")
}

// NewWorktree creates a worktree.
func (c *Client) NewWorktree(from, branch, base string) *pb.CreateWorktreeResponse {
	c.t.Helper()
	created, err := c.CreateWorktree(c.Ctx, &pb.CreateWorktreeRequest{ProjectDirectory: from, Branch: branch, Base: base})
	expect.NoError(c.t, err)
	return created
}

// SessionIn creates a Codex session in a worktree.
func (c *Client) SessionIn(directory string) *Session {
	c.t.Helper()
	created, err := c.CreateSession(c.Ctx, &pb.CreateSessionRequest{ProjectDirectory: directory, Agent: pb.Agent_AGENT_CODEX})
	expect.NoError(c.t, err)
	return c.Session(created.GetSession().GetId())
}

// Diffs returns a summary of each file's diff, by path.
func (c *Client) Diffs(request *pb.GetGitDiffRequest) map[string]string {
	c.t.Helper()
	request.ProjectDirectory = c.Project
	diff, err := c.GetGitDiff(c.Ctx, request)
	expect.NoError(c.t, err)
	files := map[string]string{}
	for _, file := range diff.GetFiles() {
		summary := strings.TrimPrefix(file.GetKind().String(), "FILE_CHANGE_KIND_") + " " + file.GetMovedTo()
		switch {
		case file.GetBinary():
			summary += "binary"
		case file.GetTruncated():
			summary += fmt.Sprint("cut at ", (len(file.GetDiff())+100)>>10, " KiB")
		default:
			summary += file.GetDiff()
		}
		files[file.GetPath()] = summary
	}
	return files
}

// Text returns a file's content as the API reads it, or else the error's reason.
func (c *Client) Text(path string, external bool) string {
	read, err := c.ReadContent(c.Ctx, &pb.ReadContentRequest{ProjectDirectory: c.Project, Path: path, AllowExternalFile: external, Encoding: "ebcdic"})
	return read.GetContent() + expect.Reason(nil, err)
}
