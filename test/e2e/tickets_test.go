package e2e_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// ticket returns the answer to a request for one, which may be an error.
func ticket(t *testing.T, g *harness.Gateway, method string, params object, download any) object {
	t.Helper()
	_, body := g.Request("POST", "/tickets", harness.Encode(t, object{"method": method, "params": params, "download": download}))
	return harness.Decode(t, body)
}

func ticketURL(t *testing.T, g *harness.Gateway, method string, params object) string {
	t.Helper()
	issued := ticket(t, g, method, params, nil)
	expect.Equal(t, "the error of "+method, issued["error"], nil)
	return issued["url"].(string)
}

func TestTicketsServeOneVersionOfAFile(t *testing.T) {
	m := harness.Start(t)
	g := m.Gateway()
	visitor := g.Anonymous()
	content := harness.NumberedLines(5 << 20)
	m.Write("big.txt", content)
	m.Write("empty", "")
	at := func(path string) object { return object{"projectDirectory": m.Project, "path": path} }

	const name = "résumé \"1\"\r\n.txt"
	issued := ticket(t, g, "files.readBinary", at("big.txt"), name)
	address := issued["url"].(string)
	expect.Equal(t, "type and size", []any{issued["mimeType"], issued["byteCount"]}, []any{"text/plain", float64(len(content))})
	header := visitor.Header(address)
	disposition, params, err := mime.ParseMediaType(header.Get("Content-Disposition"))
	expect.NoError(t, err)
	expect.Equal(t, "HEAD", []string{disposition, params["filename"], header.Get("Content-Length")}, []string{"attachment", name, fmt.Sprint(len(content))})
	for ranged, want := range map[string]string{"": content, "bytes=3-9": content[3:10], "bytes=5-": content[5:], "bytes=-7": content[len(content)-7:]} {
		_, body := visitor.Request("GET", address, "", "Range", ranged, "If-Range", header.Get("ETag"))
		expect.Equal(t, "the bytes of "+ranged, body == want, true)
	}
	expect.Equal(t, "past the end", harness.StatusOf(visitor.Request("GET", address, "", "Range", "bytes=99999999-")), 416)
	empty := visitor.Header(ticketURL(t, g, "files.readBinary", at("empty")))
	expect.Equal(t, "an empty file to show", []string{empty.Get("Content-Length"), empty.Get("Content-Disposition")}, []string{"0", ""})

	expect.Equal(t, "from another page", harness.StatusOf(visitor.Request("GET", address, "", "Origin", "https://page.example")), 403)
	expect.Equal(t, "a guess", harness.StatusOf(visitor.Request("GET", "/tickets/guess", "")), 404)
	expect.Equal(t, "as a token", harness.StatusOf(g.Request("GET", "/v1/sessions", "", "Authorization", "Bearer "+strings.TrimPrefix(address, "/tickets/"))), 401)
	for _, c := range []struct {
		reason string
		answer object
	}{
		{"UNAUTHORIZED", ticket(t, visitor, "files.readBinary", at("big.txt"), nil)},
		{"FILE_NOT_FOUND", ticket(t, g, "files.readBinary", at("absent"), nil)},
		{"OUTSIDE_WORKTREE", ticket(t, g, "files.readBinary", at(m.CodexConfig()), nil)},
		{"SECRET_FILE", ticket(t, g, "files.readBinary", object{"projectDirectory": m.Project, "path": m.Dir().Data("token"), "allowExternalFile": true}, nil)},
		{"NOT_MEDIA", ticket(t, g, "files.readMediaRendition", at("big.txt"), nil)},
		{"INVALID_PARAMETERS", ticket(t, g, "files.readContent", at("big.txt"), nil)},
		{"INVALID_PARAMETERS", ticket(t, g, "files.readBinary", nil, nil)},
		{"INVALID_PARAMETERS", ticket(t, g, "files.readBinary", object{"projectDirectory": m.Project, "path": "big.txt", "offset": 1}, nil)},
		{"INVALID_PARAMETERS", ticket(t, g, "files.readBinary", at("big.txt"), strings.Repeat("x", 1025))},
	} {
		expect.Contains(t, "a refusal", harness.Encode(t, c.answer), `"reason":"`+c.reason+`"`)
	}

	// Far more than the sockets hold, so the change comes in the middle.
	expect.NoError(t, os.Truncate(m.Path("big.txt"), 1<<30))
	status, body := visitor.Request("GET", address, "")
	expect.Equal(t, "after a change", []any{status, harness.Dig(harness.Decode(t, body), "error", "data", "reason")}, []any{409, "FILE_CHANGED"})
	download := visitor.Open("GET", ticketURL(t, g, "files.readBinary", at("big.txt")), "")
	defer download.Body.Close()
	expect.NoError(t, os.Truncate(m.Path("big.txt"), 2<<30))
	_, err = io.Copy(io.Discard, download.Body)
	expect.Equal(t, "a download that is cut short", errors.Is(err, io.ErrUnexpectedEOF), true)
	expect.Lacks(t, "the log", m.Read(m.Dir().Log()), strings.TrimPrefix(address, "/tickets/"))
}

func TestTicketsServeOneGenerationOfAnOutput(t *testing.T) {
	m := harness.Start(t)
	g, s := m.Gateway(), m.NewSession(codex, harness.Full)
	outputURL := func() string {
		output, err := jsoncodec.Append(nil, api.Source(s.Commands()[0]))
		expect.NoError(t, err)
		return ticketURL(t, g, "run.chatCommandOutputRead", object{"appSessionId": s.ID, "commandOutput": json.RawMessage(output)})
	}
	log := harness.NumberedLines(600 << 10)
	m.Write("log", log)
	// Codex never streams the first line, so its output gets a second generation.
	command := "echo early; " + harness.Gate("one") + "; echo middle; " + harness.Gate("two") + "; cat log"
	s.Send(model.Step{Command: command})
	s.AwaitRow("command(OPEN) " + command)
	m.Open("one")
	first := harness.Artifact(s.AwaitOutput(harness.AtLeast(len("middle\n"))))
	live := outputURL()
	_, sofar := g.Anonymous().Request("GET", live, "")
	expect.Contains(t, "while it runs", sofar, "middle\n")

	m.Open("two")
	last := s.AwaitOutput(harness.Complete)
	status, body := g.Anonymous().Request("GET", live, "")
	if harness.Artifact(last).GetGeneration() == first.GetGeneration() { // A slow Codex streams it all.
		expect.Equal(t, "after it grew", body, sofar)
	} else {
		expect.Equal(t, "after it was replaced", []any{status, harness.Dig(harness.Decode(t, body), "error", "data", "reason")}, []any{409, "GENERATION_GONE"})
	}
	_, body = g.Anonymous().Request("GET", outputURL(), "")
	expect.Equal(t, "the whole output", body == "early\nmiddle\n"+log, true)
}

const ticketProbe = `
const urls = %s;
const add = (tag, src, event = "load") => new Promise((resolve) => {
	const element = Object.assign(document.createElement(tag), { src, onerror: () => resolve(null) });
	element.addEventListener(event, () => resolve(element));
	document.body.append(element);
});
console.log("png " + (await add("img", urls["dot.png"])).naturalWidth);
console.log("svg " + (await add("img", urls["page.svg"])).naturalWidth);
const audio = await add("audio", urls["tone.wav"], "loadedmetadata");
await new Promise((onseeked) => Object.assign(audio, { onseeked, currentTime: 500 }));
console.log("audio at " + audio.currentTime);
console.log("pdf " + (await add("iframe", urls["paper.pdf"])).contentDocument?.contentType);
for (const name of ["page.html", "page.svg", "page.xml"]) console.log(name + " " + (await add("iframe", urls[name])).contentDocument);
console.log("script " + await add("script", urls["code.js"]));
console.log("done");`

func TestTicketsInARealBrowser(t *testing.T) {
	m := harness.Start(t)
	g := m.Gateway()
	var dot bytes.Buffer
	expect.NoError(t, png.Encode(&dot, image.NewGray(image.Rect(0, 0, 3, 3))))
	const (
		code = `console.log("it " + "ran")`
		// Of 4 MiB of 8-bit samples, at 8 kHz.
		wavHeader = "RIFF\x24\x00\x40\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data\x00\x00\x40\x00"
	)
	urls := map[string]string{}
	for name, content := range map[string]string{
		"dot.png":   dot.String(),
		"tone.wav":  wavHeader + strings.Repeat("\x80", 4<<20),
		"paper.pdf": "%PDF-1.4\n1 0 obj<</Pages 2 0 R>>endobj 2 0 obj<</Kids[3 0 R]/Count 1>>endobj 3 0 obj<</Parent 2 0 R>>endobj trailer<</Root 1 0 R>>",
		"code.js":   code,
		"page.html": "<script>" + code + "</script>",
		"page.svg":  `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><script>` + code + "</script></svg>",
		"page.xml":  `<script xmlns="http://www.w3.org/1999/xhtml">` + code + "</script>",
	} {
		m.Write(name, content)
		method := "files.readBinary"
		if name == "dot.png" || name == "tone.wav" {
			method = "files.readMediaRendition"
		}
		urls[name] = ticketURL(t, g, method, object{"projectDirectory": m.Project, "path": name})
	}

	// A page with the web client's policy, in the same origin as the tickets.
	target, err := url.Parse(g.URL)
	expect.NoError(t, err)
	policy, probe := g.Header("/").Get("Content-Security-Policy"), fmt.Sprintf(ticketProbe, harness.Encode(t, urls))
	routes := http.NewServeMux()
	routes.Handle("/tickets/", httputil.NewSingleHostReverseProxy(target))
	routes.HandleFunc("/probe.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, probe)
	})
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		fmt.Fprint(w, `<!doctype html><body><script type="module" src="/probe.js"></script>`)
	})
	app := httptest.NewServer(routes)
	defer app.Close()

	console := browse(t, m, app.URL)
	expect.Contains(t, "console", console, "png 3", "svg 7", "audio at 500", "pdf application/pdf", "page.html null", "page.svg null", "page.xml null", "script null")
	expect.Lacks(t, "console", console, "it ran")
}
