package traffic

import (
	"context"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/homebase/homebase/test/soak/record"
)

// wordPattern finds the end of a session's word, which is all that is sure to be whole: a
// search index leaves out the letters that a term shares with the one before it.
var wordPattern = regexp.MustCompile(`qzx[a-z]{9}`)

// newWord returns one that nothing but its session will ever hold.
func newWord() string { return randomLetters(6) + "qzx" + randomLetters(9) }

func randomLetters(count int) string {
	letters := make([]byte, count)
	for i := range letters {
		letters[i] = 'a' + rand.N[byte](16) // None is a q, which would begin another word.
	}
	return string(letters)
}

// AuditWords notes which files of the data folder hold each session's word, once none holds
// that of a deleted one. It follows Finish and precedes any restart, which might tidy up.
func (t *Traffic) AuditWords(ctx context.Context) {
	t.site.Await(ctx, "the words of the deleted sessions to go", func() bool {
		holders := findWords(string(t.site.Dir()))
		for _, s := range t.sessions {
			s.WordIn = holders[wordPattern.FindString(s.Word)]
		}
		return !slices.ContainsFunc(t.sessions, func(s *record.Session) bool { return s.Deleted && len(s.WordIn) > 0 })
	})
}

// findWords returns the files under a folder that hold each word.
func findWords(folder string) map[string][]string {
	holders := map[string][]string{}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // What has just been removed holds nothing.
		}
		content, _ := os.ReadFile(path)
		for _, word := range wordPattern.FindAll(content, -1) {
			if found := holders[string(word)]; len(found) == 0 || found[len(found)-1] != path {
				holders[string(word)] = append(found, path)
			}
		}
		return nil
	})
	return holders
}
