package gateway

import (
	"encoding/json"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/homebase/homebase/gateway/ticket"
)

const (
	// inertPolicy gives a document no script and an origin of its own. An SVG keeps its looks.
	inertPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; frame-ancestors 'self'"
	// Browsers show no PDF in a sandbox. Their viewers keep it out of our origin.
	pdfPolicy = "frame-ancestors 'self'"
	pdfType   = "application/pdf"
)

// ticketHandler gives URLs to what cannot send a token: <img>, <video> and downloads.
type ticketHandler struct{ tickets *ticket.Store }

func (h ticketHandler) issue(r *http.Request) (any, error) {
	var request struct {
		Method, Download string
		Params           json.RawMessage
	}
	if err := readObject(r.Body, &request); err != nil {
		return nil, err
	}
	t, err := h.tickets.Issue(r.Context(), request.Method, request.Params, request.Download)
	if err != nil {
		return nil, err
	}
	return struct {
		URL       string `json:"url"`
		MIMEType  string `json:"mimeType"`
		ByteCount int64  `json:"byteCount"`
	}{"/tickets/" + t.ID, t.MIMEType, t.ByteCount}, nil
}

func (h ticketHandler) serve(w http.ResponseWriter, r *http.Request) {
	t, content, err := h.tickets.Open(r.Context(), r.PathValue("id"))
	if err != nil {
		writeError(w, err)
		return
	}
	header := w.Header()
	header.Set("Content-Type", harmlessType(t.MIMEType))
	header.Set("Content-Security-Policy", inertPolicy)
	if t.MIMEType == pdfType {
		header.Set("Content-Security-Policy", pdfPolicy)
	}
	if t.Download != "" {
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": t.Download}))
	}
	// A ticket's bytes never change, and a browser resumes only what has a tag.
	header.Set("ETag", strconv.Quote(t.ID))
	// After a failed read the body falls short of its length, which clients notice.
	http.ServeContent(w, r, "", time.Time{}, content)
}

// harmlessType keeps a project's scripts and styles from passing as the page's
// own, which is what its policy would take them for.
func harmlessType(mimeType string) string {
	switch family, _, _ := strings.Cut(mimeType, "/"); {
	case family == "image", family == "audio", family == "video", mimeType == pdfType:
		return mimeType
	case family == "text":
		return "text/plain; charset=utf-8"
	default:
		return "application/octet-stream"
	}
}
