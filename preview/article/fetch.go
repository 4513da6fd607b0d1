package article

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/outbound"
)

const (
	maxPageBytes = 10 << 20
	maxRedirects = 10
	fetchTimeout = 30 * time.Second
)

var errTooLarge = fault.Rejected.Because(reason.PageTooLarge, "The page is larger than %d MiB.", maxPageBytes>>20)

// A page is a response, as text.
type page struct {
	url             *url.URL
	mediaType, text string
}

func fetch(ctx context.Context, target *url.URL, options *pb.ReadWebPageRequest) (*page, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	client := newClient(target, options)
	defer client.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "Mozilla/5.0 (compatible; Homebase)")
	request.Header.Set("Accept", "text/html, application/xhtml+xml, text/*;q=0.9, */*;q=0.1")

	response, err := client.Do(request)
	if moved, ok := errors.AsType[offHostError](err); ok {
		return nil, moved
	}
	if err != nil {
		return nil, fetchError(target, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fetchError(target, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	}
	if response.ContentLength > maxPageBytes {
		return nil, errTooLarge
	}
	// The limit counts what a compressed body becomes.
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPageBytes+1))
	if err != nil {
		return nil, fetchError(target, err)
	}
	if len(body) > maxPageBytes {
		return nil, errTooLarge
	}

	declared := response.Header.Get("Content-Type")
	mediaType, _, _ := mime.ParseMediaType(cmp.Or(declared, http.DetectContentType(body)))
	if !strings.HasPrefix(mediaType, "text/") && !strings.HasSuffix(mediaType, "json") && !strings.HasSuffix(mediaType, "xml") {
		return nil, fault.Rejected.Because(reason.NotAPage, "This is not a web page but a file of type %s.", mediaType)
	}
	if strings.HasSuffix(mediaType, "json") || mediaType == "text/markdown" && !strings.Contains(declared, "=") {
		declared = mediaType + "; charset=utf-8" // These have no place to say so, and a <meta> in them is only text.
	}
	encoding, _, _ := charset.DetermineEncoding(body, declared)
	if encoding == charmap.Windows1252 { // The library's default. It returns a declared one in a wrapper.
		encoding = unicode.UTF8
	}
	text, err := encoding.NewDecoder().Bytes(body)
	return &page{response.Request.URL, mediaType, string(text)}, err
}

// An offHostError is a redirect to another host that was not followed.
type offHostError struct{ url string }

func (e offHostError) Error() string { return "it redirects to another host" }

func newClient(target *url.URL, options *pb.ReadWebPageRequest) *http.Client {
	return &http.Client{
		Transport: outbound.NewTransport(target, options.GetAllowPrivateAddress()),
		CheckRedirect: func(next *http.Request, before []*http.Request) error {
			if options.GetStayOnHost() && !strings.EqualFold(next.URL.Hostname(), target.Hostname()) {
				return offHostError{next.URL.String()}
			}
			if len(before) > maxRedirects {
				return fmt.Errorf("it redirects more than %d times", maxRedirects)
			}
			return nil
		},
	}
}

func fetchError(target *url.URL, err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it took more than %s", fetchTimeout)
	} else if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return fault.Rejected.Because(reason.FetchFailed, "Could not read %s: %v.", target.Redacted(), err)
}
