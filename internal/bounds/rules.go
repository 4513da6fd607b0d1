package bounds

import (
	"reflect"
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
		addProblem("string.min_len", "%s", atLeast(rules.GetMinLen(), "characters"))
	}
	if rules.HasMaxLen() && characters > rules.GetMaxLen() {
		addProblem("string.max_len", "must be at most %d characters", rules.GetMaxLen())
	}
	if bytes < rules.GetMinBytes() {
		addProblem("string.min_bytes", "%s", atLeast(rules.GetMinBytes(), "bytes"))
	}
	if rules.HasMaxBytes() && bytes > rules.GetMaxBytes() {
		addProblem("string.max_bytes", "must be at most %d bytes", rules.GetMaxBytes())
	}
}

func checkText(text string, rules *validate.StringRules, addProblem reporter) {
	if rules.HasPattern() && !matches(rules.GetPattern(), text) {
		addProblem("string.pattern", "must be %s", describePattern(rules.GetPattern()))
	}
	if !strings.HasPrefix(text, rules.GetPrefix()) {
		addProblem("string.prefix", "must %s", describePrefix(rules.GetPrefix()))
	}
	if rules.HasNotContains() && strings.Contains(text, rules.GetNotContains()) {
		addProblem("string.not_contains", "must not contain %s", describeText(rules.GetNotContains()))
	}
	if slices.Contains(rules.GetNotIn(), text) {
		addProblem("string.not_in", "must not be %s", describeText(text))
	}
	if rules.GetUuid() && text == "" {
		addProblem("string.uuid_empty", "must be given")
	} else if rules.GetUuid() && !matches(uuidPattern, text) {
		addProblem("string.uuid", "must be a UUID")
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
	kind := reflect.TypeFor[N]().Name()
	switch {
	case (low || high) && rules.HasGte() && rules.HasLte():
		addProblem(kind+".gte_lte", "must be from %d to %d", rules.GetGte(), rules.GetLte())
	case low:
		addProblem(kind+".gte", "must be at least %d", rules.GetGte())
	case high:
		addProblem(kind+".lte", "must be at most %d", rules.GetLte())
	}
}

func checkList(list protoreflect.List, rules *validate.RepeatedRules, addProblem reporter) {
	if uint64(list.Len()) < rules.GetMinItems() {
		addProblem("repeated.min_items", "%s", atLeast(rules.GetMinItems(), "items"))
	}
	if rules.HasMaxItems() && uint64(list.Len()) > rules.GetMaxItems() {
		addProblem("repeated.max_items", "must have at most %d items", rules.GetMaxItems())
	}
	if !rules.GetUnique() {
		return
	}
	distinct := map[string]bool{}
	for i := range list.Len() {
		distinct[list.Get(i).String()] = true
	}
	if len(distinct) < list.Len() {
		addProblem("repeated.unique", "must not have the same item twice")
	}
}

func checkMap(entries protoreflect.Map, rules *validate.MapRules, addProblem reporter) {
	if rules.HasMaxPairs() && uint64(entries.Len()) > rules.GetMaxPairs() {
		addProblem("map.max_pairs", "must have at most %d entries", rules.GetMaxPairs())
	}
}
