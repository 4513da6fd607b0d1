package article

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
	"golang.org/x/net/html/charset"

	"github.com/homebase/homebase/internal/fault"
)

const (
	maxPageBytes = 10 << 20
	maxRedirects = 10
	fetchTimeout = 30 * time.Second
)

var errTooLarge = fault.Rejected.Because("PAGE_TOO_LARGE", "The page is larger than %d MiB.", maxPageBytes>>20)

// A page is a response, as text.
type page struct {
	url             *url.URL
	mediaType, text string
}

// CheckAddress refuses an ip:port that is not on the public internet. It runs for
// each connection, after the name is resolved, so no redirect or DNS answer gets
// around it.
func CheckAddress(network, address string) error {
	if err := ssrf.New(ssrf.WithAnyPort()).Safe(network, address, nil); err != nil {
		return fault.Forbidden.Because("PRIVATE_ADDRESS", "%s is a private or loopback address, which has to be allowed for each request.", address)
	}
	return nil
}

func fetch(ctx context.Context, target *url.URL, allowPrivate bool) (*page, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	client := newClient(target, allowPrivate)
	defer client.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "Mozilla/5.0 (compatible; Homebase)")
	request.Header.Set("Accept", "text/html, application/xhtml+xml, text/*;q=0.9, */*;q=0.1")

	response, err := client.Do(request)
	if err != nil {
		return nil, failed(target, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, failed(target, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	}
	if response.ContentLength > maxPageBytes {
		return nil, errTooLarge
	}
	// The limit counts what a compressed body becomes.
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPageBytes+1))
	if err != nil {
		return nil, failed(target, err)
	} else if len(body) > maxPageBytes {
		return nil, errTooLarge
	}

	declared := response.Header.Get("Content-Type")
	mediaType, _, _ := mime.ParseMediaType(cmp.Or(declared, http.DetectContentType(body)))
	if !strings.HasPrefix(mediaType, "text/") && !strings.HasSuffix(mediaType, "json") && !strings.HasSuffix(mediaType, "xml") {
		return nil, fault.Rejected.Because("NOT_A_PAGE", "This is not a web page but a file of type %s.", mediaType)
	}
	encoding, _, _ := charset.DetermineEncoding(body, declared)
	text, err := encoding.NewDecoder().Bytes(body)
	return &page{response.Request.URL, mediaType, string(text)}, err
}

// newClient uses no proxy, which would connect on our behalf and unchecked.
func newClient(target *url.URL, allowPrivate bool) *http.Client {
	guarded := &net.Dialer{Control: func(network, address string, _ syscall.RawConn) error { return CheckAddress(network, address) }}
	own := net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), map[string]string{"http": "80", "https": "443"}[target.Scheme]))
	return &http.Client{
		Transport: &http.Transport{ForceAttemptHTTP2: true, DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if allowPrivate && strings.EqualFold(address, own) {
				return new(net.Dialer).DialContext(ctx, network, address)
			}
			return guarded.DialContext(ctx, network, address)
		}},
		CheckRedirect: func(_ *http.Request, before []*http.Request) error {
			if len(before) > maxRedirects {
				return fmt.Errorf("it redirects more than %d times", maxRedirects)
			}
			return nil
		},
	}
}

func failed(target *url.URL, err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it took more than %s", fetchTimeout)
	} else if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return fault.Rejected.Because("FETCH_FAILED", "Could not read %s: %v.", target.Redacted(), err)
}
