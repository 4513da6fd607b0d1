package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/loopback"
)

func readBody(body io.Reader) ([]byte, error) {
	content, err := io.ReadAll(body)
	if exceeded, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge(exceeded.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, fault.Invalid.Because(reason.RequestTooSlow, "A request must arrive within %.0f s.", loopback.RequestTimeout.Seconds())
	}
	return content, err
}

func tooLarge(limit int64) error {
	return fault.Invalid.Because(reason.RequestTooLarge, "A request may have at most %s.", strings.Replace(humanize.IBytes(uint64(limit)), ".0", "", 1))
}

// readObject decodes a request that no proto declares, and refuses unknown fields.
func readObject(body io.Reader, into any) error {
	content, err := readBody(body)
	if err != nil {
		return err
	}
	if !json.Valid(content) {
		return fault.Malformed.New("The request is not JSON.")
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fault.Invalid.New("The request does not decode: %.200s.", err)
	}
	return nil
}

// A jsonHandler returns a response that no proto declares.
type jsonHandler func(*http.Request) (any, error)

func (handle jsonHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	response, err := handle(r)
	if err != nil {
		writeError(w, err)
		return
	}
	body, _ := json.Marshal(response) // It holds only strings and numbers.
	writeJSON(w, http.StatusOK, body)
}

// writeError answers in a form that REST and JSON-RPC clients both can read.
func writeError(w http.ResponseWriter, err error) {
	kind := fault.From(err).Kind
	if kind == fault.Unauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeJSON(w, kind.HTTPStatus(), jsonrpc.Failure(nil, err))
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // The client has gone.
}
