package rules_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestEveryClaimNamesATestThatExists(t *testing.T) {
	repository := os.DirFS(rig.Repository())
	var tests strings.Builder
	expect.NoError(t, fs.WalkDir(repository, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (path == ".git" || path == ".tools" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case strings.HasSuffix(path, "_test.go"), strings.HasSuffix(path, ".spec.ts"):
			source, err := fs.ReadFile(repository, path)
			tests.Write(source)
			return err
		}
		return err
	}))
	claims, err := fs.ReadFile(repository, "docs/claims.md")
	expect.NoError(t, err)

	named := regexp.MustCompile("`make check TEST=(?:(\\w+)|'([^']+)')`").FindAllStringSubmatch(string(claims), -1)
	expect.Equal(t, "commands that were understood", len(named), strings.Count(string(claims), "TEST="))
	for _, match := range named {
		declaration := "\nfunc " + match[1] + "("
		if match[1] == "" {
			declaration = "\ntest(\"" + match[2]
		}
		if !strings.Contains(tests.String(), declaration) {
			t.Errorf("no test answers to %s", match[0])
		}
	}
}

// A name that matches nothing would pass unnoticed.
func TestTheOldestAgentsRunTestsThatExist(t *testing.T) {
	repository := os.DirFS(rig.Repository())
	files, err := fs.Glob(repository, "test/conformance/*_test.go")
	expect.NoError(t, err)
	var tests strings.Builder
	for _, file := range files {
		source, err := fs.ReadFile(repository, file)
		expect.NoError(t, err)
		tests.Write(source)
	}
	makefile, err := fs.ReadFile(repository, "Makefile")
	expect.NoError(t, err)
	list := regexp.MustCompile(`OLDEST_TESTS :=((?:.*\\\n)*.*)`).FindSubmatch(makefile)[1]
	for name := range strings.FieldsSeq(strings.ReplaceAll(string(list), `\`, "")) {
		if !strings.Contains(tests.String(), "\nfunc "+name+"(") {
			t.Errorf("test/conformance has no %s", name)
		}
	}
}
