package tools

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// maxHosts bounds a chain of redirects from host to host.
const maxHosts = 10

// A grant is a yes that holds for a run or for a session.
type grant struct{ holder, subject string }

type pageInput struct {
	URL    string
	Offset int
}

func (s *Server) readWebPage(ctx context.Context, use use, input pageInput) (string, error) {
	address := input.URL
	for hop := range maxHosts {
		page, err := s.readOnHost(ctx, use, address, hop > 0)
		address = page.GetMovedTo()
		if address == "" {
			return excerpt(page.GetMarkdown(), input.Offset), err
		}
	}
	return "", fault.Rejected.Because(reason.FetchFailed, "The page redirects through more than %d hosts.", maxHosts)
}

// readOnHost follows no redirect to another host. A yes for one host would otherwise
// let the agent send what it likes to any other, through an open redirect.
func (s *Server) readOnHost(ctx context.Context, use use, address string, redirected bool) (*pb.ReadWebPageResponse, error) {
	target, err := url.Parse(address)
	if err != nil || target.Hostname() == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, fault.Invalid.New("%.200q is not an http or https URL.", address)
	}
	why := "It wants to connect to " + target.Host + "."
	if redirected {
		why = "The page redirects to " + target.Host + "."
	}
	// Spelled as Claude does, since it is given the session's rules.
	rule := "WebFetch(domain:" + strings.ToLower(target.Hostname()) + ")"
	switch {
	case coversHost(use.Deny, target.Hostname()):
		return nil, fault.Denied.New("One of the user's rules denies fetching from %s.", target.Hostname())
	case coversHost(use.Ask, target.Hostname()):
		use.Spec, rule = nil, "" // Neither the mode nor an earlier "always" answers for the user.
	}
	if err := s.approve(ctx, use, address, why, rule); err != nil {
		return nil, err
	}
	request := &pb.ReadWebPageRequest{Url: address, StayOnHost: true}
	page, err := s.previews.ReadWebPage(ctx, request)
	if redirected || !fault.Has(err, reason.PrivateAddress) {
		return page, err
	}
	// A name does not show where it leads, so the first yes does not cover this.
	if err := s.approve(ctx, use, address, target.Host+" leads to this computer or to a private network.", ""); err != nil {
		return nil, err
	}
	request.AllowPrivateAddress = true
	return s.previews.ReadWebPage(ctx, request)
}

// coversHost reports whether one of some rules is about fetching from a host.
func coversHost(rules []string, host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return slices.ContainsFunc(rules, func(rule string) bool {
		pattern, forDomain := strings.CutPrefix(rule, "WebFetch(domain:")
		matches, _ := path.Match(strings.ToLower(strings.TrimSuffix(pattern, ")")), host)
		return forDomain && matches || rule == "WebFetch" || rule == "WebFetch(*)"
	})
}

// Forget drops what the user has allowed in a session that is deleted.
func (s *Server) Forget(sessionID string) {
	for key := range s.granted.Range {
		if key.(grant).holder == sessionID {
			s.granted.Delete(key)
		}
	}
}

// approve asks once in a run, so that a long page can be read in parts. With a rule,
// the user can also say yes for the session.
func (s *Server) approve(ctx context.Context, use use, address, why, rule string) error {
	once := grant{use.Run.ID(), address + " " + why}
	always := grant{use.Run.SessionID(), rule}
	if use.Spec.GetPermissionMode() == pb.PermissionMode_PERMISSION_MODE_FULL ||
		slices.Contains(use.Spec.GetAllowedRules(), rule) || s.has(once) || s.has(always) {
		return nil
	}
	request := agent.Approval(agent.ToolRow(&pb.ToolCall{Name: use.Name, Input: agent.Text(use.Arguments)}), why)
	// A star in a rule would stand for other hosts too.
	if rule != "" && !strings.Contains(rule, "*") {
		request.AlwaysRules = []string{rule}
	}
	answer, err := use.Run.AwaitAnswer(ctx, request)
	if err != nil {
		return err
	}
	if !answer.Allowed() {
		return fault.Denied.New("The user said no.")
	}
	s.granted.Store(once, nil)
	runtime.AddCleanup(use.Run.Root(), s.granted.Delete, any(once))
	if answer.Always() && len(request.GetAlwaysRules()) > 0 {
		s.granted.Store(always, nil)
	}
	return nil
}

func (s *Server) has(g grant) bool {
	_, ok := s.granted.Load(g)
	return ok
}

func excerpt(text string, offset int) string {
	start := min(max(0, offset), len(text))
	end := start + maxResultBytes
	if end >= len(text) {
		return strings.ToValidUTF8(text[start:], "")
	}
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return fmt.Sprintf("%s\n\n[The page goes on at offset %d of %d.]", strings.ToValidUTF8(text[start:end], ""), end, len(text))
}
