// Package model is a scripted stand-in for a model provider. The real Codex and
// the real Claude Code both accept it. It is for tests and the demo only.
//
// The newest prompt in a request chooses the script, and the number of responses
// since then chooses the step. So retries and resumed sessions need no state.
package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

type object = map[string]any

// A Director returns the script for a text in the user's role, or nil if that is
// not a prompt but something that the agent added.
type Director func(text string) []Step

// A Request is what an agent sent.
type Request struct {
	Prompt string
	// Step counts from 0 for each prompt.
	Step int
	Body string
	// Credential is the key or token that it came with.
	Credential string
}

// A Server is the model, on a loopback port.
type Server struct {
	URL string

	http     *httptest.Server
	director Director

	mu       sync.Mutex
	scripts  map[string][]Step
	requests []Request
	broken   map[string]bool
}

// Start starts a model. The director may be nil if all prompts come from Script.
func Start(director Director) *Server {
	s := &Server{director: director, scripts: map[string][]Step{}, broken: map[string]bool{}}
	routes := http.NewServeMux()
	routes.Handle("POST /v1/responses", s.handler(responsesAPI{}))
	routes.Handle("POST /v1/messages", s.handler(messagesAPI{}))
	routes.HandleFunc("POST /v1/images/generations", generateImage)
	s.http = httptest.NewServer(routes)
	s.URL = s.http.URL
	return s
}

// Close stops the model. To an agent, that is a lost network.
func (s *Server) Close() {
	_ = s.http.Config.Close()
	s.http.Close()
}

// Script returns a prompt that makes the model take these steps, and then say
// "Done."
func (s *Server) Script(steps ...Step) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	prompt := fmt.Sprintf("Play script %s.", rand.Text()[:8])
	s.scripts[prompt] = append([]Step{}, steps...)
	return prompt
}

// Lookup returns the steps of a text's script, for an agent that plays them with no
// provider. It counts as the first request of a turn.
func (s *Server) Lookup(text string) []Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	prompt := scriptedPrompt.FindString(text)
	s.requests = append(s.requests, Request{Prompt: prompt, Body: text})
	return s.scripts[prompt]
}

// Requests returns what the model has been asked so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Prompts returns the prompt of each request that began a turn.
func (s *Server) Prompts() (prompts []string) {
	for _, request := range s.Requests() {
		if request.Prompt != "" && request.Step == 0 {
			prompts = append(prompts, request.Prompt)
		}
	}
	return prompts
}

// A dialect is one provider's API.
type dialect interface {
	history(body []byte) []entry
	// expand splits the steps that take this agent more than one response.
	expand(script []Step) []Step
	fail(w http.ResponseWriter, step Step)
	reportLimit(header http.Header, usedPercent int, resetsAt string)
	respond(out *stream, step Step)
}

// An entry is one thing that was said in a conversation.
type entry struct {
	role string // "user", "model" or "tool"
	text string
}

func (s *Server) handler(api dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The agent was killed.
		}
		step := s.choose(api, r.Header, body)
		out := &stream{w: w, request: r, body: string(body), step: step}
		if step.Text == "" {
			out.hold()
		}
		if step.Status != 0 || !step.LimitResetsAt.IsZero() {
			w.Header().Set("Content-Type", "application/json")
			api.fail(w, step)
			return
		}
		if step.UsedPercent > 0 {
			api.reportLimit(w.Header(), step.UsedPercent, strconv.FormatInt(WindowResetsAt().Unix(), 10))
		}
		w.Header().Set("Content-Type", "text/event-stream")
		api.respond(out, step)
	}
}

var scriptedPrompt = regexp.MustCompile(`Play script \w{8}\.`)

func (s *Server) choose(api dialect, header http.Header, body []byte) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	credential := cmp.Or(header.Get("X-Api-Key"), strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
	request, result := Request{Body: string(body), Credential: credential}, ""
	var script []Step
	for _, said := range slices.Backward(api.history(body)) {
		switch said.role {
		case "model":
			request.Step++
		case "tool":
			result = cmp.Or(result, said.text)
		case "user":
			if prompt := scriptedPrompt.FindString(said.text); prompt != "" {
				request.Prompt, script = prompt, s.scripts[prompt]
			} else if s.director != nil {
				request.Prompt, script = said.text, s.director(said.text)
			}
		}
		if script != nil {
			break
		}
	}
	s.requests = append(s.requests, request)

	step := Step{Text: "Done."}
	script = api.expand(script)
	if request.Step < len(script) {
		step = script[request.Step]
	}
	step.Text = strings.ReplaceAll(step.Text, "{result}", strings.TrimSpace(result))
	if step.BreakOnce {
		step.BreakOnce, s.broken[request.Prompt] = !s.broken[request.Prompt], true
	}
	return step
}

// A stream is a response of server-sent events.
type stream struct {
	w       http.ResponseWriter
	request *http.Request
	body    string
	step    Step
}

func (s *stream) send(kind string, event object) {
	event["type"] = kind
	fmt.Fprintf(s.w, "event: %s\ndata: %s\n\n", kind, encode(event))
	_ = http.NewResponseController(s.w).Flush()
}

// words passes a text to send piece by piece.
func (s *stream) words(text string, send func(word string)) {
	for i, word := range strings.SplitAfter(text, " ") {
		send(word)
		if i == 0 && text == s.step.Text {
			s.hold()
			if s.step.BreakOnce {
				panic(http.ErrAbortHandler)
			}
		}
		time.Sleep(s.step.Pace)
	}
}

func (s *stream) hold() {
	if s.step.Hold == nil {
		return
	}
	select {
	case <-s.step.Hold:
	case <-s.request.Context().Done():
		panic(http.ErrAbortHandler)
	}
}

func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func newID(prefix string) string { return prefix + "_" + rand.Text()[:12] }

func choices(labels []string) (options []object) {
	for _, label := range labels {
		options = append(options, object{"label": label, "description": "Go with " + label})
	}
	return options
}

// A part is a piece of content, in either dialect.
type part struct {
	Type, Text string
	Encrypted  string `json:"encrypted_content"` // a task for a subagent, which is plain here
	Content    content
}

// content is a string or a list of parts.
type content []part

func (c *content) UnmarshalJSON(raw []byte) error {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(raw, (*[]part)(c))
}

func (c content) text() string {
	var text strings.Builder
	for _, p := range c {
		text.WriteString(p.Text)
	}
	return text.String()
}
