package agent_test

import (
	"strings"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestHunk(t *testing.T) {
	for _, test := range []struct{ before, after, want string }{
		{"", "a\nb\n", "@@ -0,0 +1,2 @@\n+a\n+b\n"},
		{"a", "", "@@ -1,1 +0,0 @@\n-a\n"},
		{"a\n", "b", "@@ -1,1 +1,1 @@\n-a\n+b\n"},
	} {
		expect.Equal(t, "hunk", agent.Hunk(test.before, test.after), test.want)
	}
}

func TestWholeOfAToolCall(t *testing.T) {
	long := strings.Repeat("x", 9<<10)
	for name, test := range map[string]struct{ input, result, want string }{
		"short":       {"in", "out", ""},
		"long result": {"in", long, long},
		"long input":  {long, "out", long + "\n\nout"},
	} {
		call := &pb.ToolCall{Input: test.input, Result: test.result}
		expect.Equal(t, name, agent.Whole(agent.ToolRow(call)), test.want)
		expect.Equal(t, name+" is marked", call.GetTruncated(), test.want != "")
		expect.Equal(t, name+" is a preview", len(call.GetInput()+call.GetResult()) < len(long), true)
	}
}

func TestClears(t *testing.T) {
	for text, want := range map[string]bool{"/clear": true, "/new": true, "/new tests, please": false, "clear": false, "/compact": false} {
		expect.Equal(t, text, agent.Clears(&pb.RunSpec{Text: text}), want)
	}
}

func TestPromptNamesEveryAttachmentAndShowsTheImagesThatFit(t *testing.T) {
	fits := &pb.Attachment{Path: "/a.png", MimeType: "image/png", ByteCount: 20 << 20}
	text, images := agent.Prompt(&pb.RunSpec{Text: "Look", Attachments: []*pb.Attachment{
		fits, {Path: "/b.png", MimeType: "image/png", ByteCount: 20 << 20}, {Path: "/c.pdf", MimeType: "application/pdf"},
	}})
	expect.Equal(t, "text", text, "Look\n\nThe user attached these files:\n- /a.png\n- /b.png\n- /c.pdf")
	expect.Equal(t, "images", images, []*pb.Attachment{fits})
}
