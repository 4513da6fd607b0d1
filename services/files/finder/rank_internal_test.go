package finder

import (
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestBest(t *testing.T) {
	for _, c := range []struct {
		query string
		limit int
		want  []string
	}{
		{"main", 9, []string{"cmd/Main.go", "main_test.go", "domain.go", "main/x.go", "my_plain.go", "my/plain.go"}},
		{"MA IN", 2, []string{"cmd/Main.go", "main_test.go"}},
		{"cmd/m", 9, []string{"cmd/Main.go"}},
		{"niam", 9, []string{}},
	} {
		var groups [][]entry
		for _, path := range []string{"my/plain.go", "my_plain.go", "README.md", "main/x.go", "domain.go", "main_test.go", "cmd/Main.go"} {
			groups = append(groups, []entry{newEntry(path)})
		}
		expect.Equal(t, c.query, best(groups, c.query, c.limit), c.want)
	}
}

func TestWithPrefix(t *testing.T) {
	sorted := []string{"a.go", "a/b", "a/c/d", "ab/e"}
	for prefix, want := range map[string][]string{"": sorted, "a/": {"a/b", "a/c/d"}, "a/c/": {"a/c/d"}, "z/": {}} {
		expect.Equal(t, prefix, withPrefix(sorted, prefix), want)
	}
}
