package main

import (
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

func (p page) reasons(enum *protogen.Enum) {
	p.P("\n## Reasons\n\n", prose(string(enum.Comments.Leading)))
	p.P("\nA temporary refusal is not kept under its idempotency key, so the same call may succeed later.")
	p.table("Reason", "Meaning", "Temporary")
	for _, value := range enum.Values[1:] {
		temporary := ""
		if proto.GetExtension(value.Desc.Options(), pb.E_Temporary).(bool) {
			temporary = "yes"
		}
		p.row(code(strings.TrimPrefix(string(value.Desc.Name()), "REASON_")), prose(string(value.Comments.Leading)), temporary)
	}
}

// checkErrors refuses a method whose comment lists an error that is no Reason.
func checkErrors(m method) error {
	_, listed, _ := strings.Cut(string(m.Comments.Leading), "Errors:")
	for _, word := range regexp.MustCompile(`\b[A-Z]+(_[A-Z]+)+\b`).FindAllString(listed, -1) {
		if _, declared := pb.Reason_value["REASON_"+word]; !declared {
			return fmt.Errorf("%s lists the error %s, which reason.proto lacks", m.GetName(), word)
		}
	}
	return nil
}
