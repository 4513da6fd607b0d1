package finder

import (
	"net/url"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// position matches what compilers, stack traces, grep and code hosts put after a path:
// :40, :40:7: error, #L40-L50, (40,7) and ", line 40. One that is half typed has no number.
var position = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?::|#L?|"?,? line )(\d+)(?:[-–:,) ].*|C\d.*|[.;'"\x60\]>]*)$|\((\d+)(?:, ?\d+)*\)(?::.*)?$|(?::|#L?)$`)
})

const quotes = "\"'`“”‘’<>"

// Parse takes apart a reference to a file, as people paste one. It returns the path to
// find, relative to the worktree, and the line or 0. Roots are the worktree's paths.
func Parse(reference string, roots ...string) (query string, line int32) {
	query = strings.TrimSpace(reference)
	if rest, ok := strings.CutPrefix(query, `File "`); ok {
		query = rest
	}
	if found := position().FindStringSubmatch(query); found != nil && found[0] != query {
		query = strings.TrimSuffix(query, found[0])
		if number, err := strconv.ParseInt(found[1]+found[2], 10, 32); err == nil {
			line = int32(number)
		}
	}
	// A stack trace has the function first, as in "at run (/src/a.ts:40:7)".
	if _, enclosed, ok := strings.Cut(" "+query, " ("); ok && line > 0 && !strings.Contains(enclosed, ")") {
		query = enclosed
	}
	query = strings.Trim(query, quotes)
	if address, err := url.Parse(query); err == nil && address.Scheme == "file" {
		query = address.Path
	}
	query = strings.NewReplacer(`\ `, " ", `\\`, "/", `\`, "/").Replace(query)
	return relative(query, roots), line
}

func relative(query string, roots []string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(query, "~/") {
		query = home + query[1:]
	}
	// A mention has an @ in front. Without it, a folder such as @types is still found.
	query = strings.TrimPrefix(query, "@")
	if !strings.Contains(query, "/") {
		return query
	}
	cleaned := path.Clean("/" + query)
	if strings.HasSuffix(query, "/") && cleaned != "/" {
		cleaned += "/"
	}
	for _, root := range roots {
		if inside, ok := strings.CutPrefix(fold(cleaned), fold(path.Clean(root))+"/"); ok && path.IsAbs(query) {
			return inside
		}
	}
	return cleaned[1:]
}
