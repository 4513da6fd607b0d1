package api_test

import (
	"regexp"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/test/inprocess"
)

// The gateway registers each service's routes by hand, so a new service can be forgotten.
func TestEveryDeclaredRouteIsServed(t *testing.T) {
	g := inprocess.Start(t).Gateway()
	for _, method := range api.Public() {
		rule := proto.GetExtension(method.Options(), annotations.E_Http).(*annotations.HttpRule).ProtoReflect()
		verb := rule.WhichOneof(rule.Descriptor().Oneofs().ByName("pattern"))
		if verb == nil || method.IsStreamingServer() {
			continue
		}
		path := regexp.MustCompile(`\{[^}]*\}`).ReplaceAllString(rule.Get(verb).String(), "x")
		// Neither the query nor the body can be decoded, so hardly anything runs.
		if _, answer := g.Request(strings.ToUpper(string(verb.Name())), path+"?unknown=1", "{"); strings.Contains(answer, "There is no route") {
			t.Errorf("%s: %s", method.Public.GetName(), answer)
		}
	}
}
