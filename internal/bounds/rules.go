package bounds

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const uuidPattern = `^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`

// compiled holds the patterns that this process has needed, by their source.
var compiled sync.Map

func matches(pattern, text string) bool {
	expression, ok := compiled.Load(pattern)
	if !ok {
		expression, _ = compiled.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return expression.(*regexp.Regexp).MatchString(text)
}

func checkLength(text string, rules *validate.StringRules, addProblem reporter) {
	characters, bytes := uint64(utf8.RuneCountInString(text)), uint64(len(text))
	if characters < rules.GetMinLen() {
		addProblem("must be at least %d characters", rules.GetMinLen())
	}
	if rules.HasMaxLen() && characters > rules.GetMaxLen() {
		addProblem("must be at most %d characters", rules.GetMaxLen())
	}
	if bytes < rules.GetMinBytes() {
		addProblem("must be at least %d bytes", rules.GetMinBytes())
	}
	if rules.HasMaxBytes() && bytes > rules.GetMaxBytes() {
		addProblem("must be at most %d bytes", rules.GetMaxBytes())
	}
}

func checkText(text string, rules *validate.StringRules, addProblem reporter) {
	if rules.HasPattern() && !matches(rules.GetPattern(), text) {
		addProblem("does not match regex pattern `%s`", rules.GetPattern())
	}
	if !strings.HasPrefix(text, rules.GetPrefix()) {
		addProblem("does not have prefix `%s`", rules.GetPrefix())
	}
	if rules.HasNotContains() && strings.Contains(text, rules.GetNotContains()) {
		addProblem("contains substring `%s`", rules.GetNotContains())
	}
	if slices.Contains(rules.GetNotIn(), text) {
		addProblem("must not be in list [%s]", strings.Join(rules.GetNotIn(), ", "))
	}
	if rules.GetUuid() && text == "" {
		addProblem("value is empty, which is not a valid UUID")
	} else if rules.GetUuid() && !matches(uuidPattern, text) {
		addProblem("must be a valid UUID")
	}
}

type rangeRules[N any] interface {
	HasGte() bool
	GetGte() N
	HasLte() bool
	GetLte() N
}

func checkRange[N int32 | int64](number N, rules rangeRules[N], addProblem reporter) {
	low, high := rules.HasGte() && number < rules.GetGte(), rules.HasLte() && number > rules.GetLte()
	switch {
	case (low || high) && rules.HasGte() && rules.HasLte():
		addProblem("must be greater than or equal to %d and less than or equal to %d", rules.GetGte(), rules.GetLte())
	case low:
		addProblem("must be greater than or equal to %d", rules.GetGte())
	case high:
		addProblem("must be less than or equal to %d", rules.GetLte())
	}
}

func checkList(list protoreflect.List, rules *validate.RepeatedRules, addProblem reporter) {
	if uint64(list.Len()) < rules.GetMinItems() {
		addProblem("must contain at least %d item(s)", rules.GetMinItems())
	}
	if rules.HasMaxItems() && uint64(list.Len()) > rules.GetMaxItems() {
		addProblem("must contain no more than %d item(s)", rules.GetMaxItems())
	}
	if !rules.GetUnique() {
		return
	}
	distinct := map[string]bool{}
	for i := range list.Len() {
		distinct[list.Get(i).String()] = true
	}
	if len(distinct) < list.Len() {
		addProblem("repeated value must contain unique items")
	}
}

func checkMap(entries protoreflect.Map, rules *validate.MapRules, addProblem reporter) {
	if rules.HasMaxPairs() && uint64(entries.Len()) > rules.GetMaxPairs() {
		addProblem("map must be at most %d entries", rules.GetMaxPairs())
	}
}
