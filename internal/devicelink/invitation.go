package devicelink

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
)

// An Address is all that a device needs to reach one desktop.
type Address struct {
	Relay      string `json:"relay"`
	Pass       string `json:"pass"`
	Desktop    ID     `json:"desktop"`
	DesktopKey []byte `json:"desktopKey"`
}

// An Invitation is the content of a pairing link.
type Invitation struct {
	Address
	// Page is the origin of the web client.
	Page   string
	Secret string
}

// Link puts all secrets in the fragment, which a browser sends to no server.
func (i Invitation) Link() string {
	fragment := url.Values{
		"desktop": {i.Desktop.String()}, "key": {base64.RawURLEncoding.EncodeToString(i.DesktopKey)},
		"pass": {i.Pass}, "secret": {i.Secret},
	}
	if i.Relay != i.Page {
		fragment.Set("relay", i.Relay)
	}
	return i.Page + "/pair#" + fragment.Encode()
}

// ParseLink reads a pairing link. Its errors never quote it.
func ParseLink(link string) (i Invitation, err error) {
	page, rest, _ := strings.Cut(strings.TrimSpace(link), "/pair#")
	fragment, queryErr := url.ParseQuery(rest)
	key, keyErr := base64.RawURLEncoding.DecodeString(fragment.Get("key"))
	i = Invitation{Address: Address{Pass: fragment.Get("pass"), DesktopKey: key}, Page: page, Secret: fragment.Get("secret")}
	idErr := i.Desktop.UnmarshalText([]byte(fragment.Get("desktop")))
	if cmp.Or(queryErr, keyErr, idErr) != nil || len(key) != sealed.KeyBytes || i.Pass == "" || i.Secret == "" {
		return Invitation{}, fault.Invalid.Because(reason.NotALink, "That is not a whole pairing link. Copy it again from `homebase pair`, and quote it in a shell.")
	}
	i.Relay, err = Origin(cmp.Or(fragment.Get("relay"), page))
	return i, err
}

// Pairing is the parameters of MethodPair.
type Pairing struct {
	Secret string `json:"secret"`
	Name   string `json:"name"`
}

// Paired is the result of MethodPair.
type Paired struct {
	DeviceID     string `json:"deviceId"`
	Pass         string `json:"pass"`
	ComputerName string `json:"computerName"`
}

// Cancel is the parameters of MethodCancel.
type Cancel struct {
	ID uint32 `json:"id"`
}

// Ack is the parameters of MethodAck.
type Ack struct {
	ByteCount int64 `json:"byteCount"`
}
