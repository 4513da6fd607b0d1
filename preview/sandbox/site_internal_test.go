package sandbox

import (
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestSiteFor(t *testing.T) {
	for _, test := range []struct {
		name, worktree, document string
		want                     site
	}{
		{"in a project", "/home/u/p", "/home/u/p/docs/a.html", site{"/home/u/p", "docs/a.html", false}},
		{"outside it", "/home/u/p", "/tmp/report/a.html", site{"/tmp/report", "a.html", false}},
		{"the project is the home folder", "/home/u", "/home/u/site/a.html", site{"/home/u/site", "a.html", false}},
		{"directly in the home folder", "/home/u/p", "/home/u/a.html", site{"/home/u", "a.html", true}},
		{"directly in the root", "/home/u/p", "/a.html", site{"/", "a.html", true}},
	} {
		if got := siteFor(test.worktree, test.document, "/home/u"); got != test.want {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func TestASiteAllowsNoHiddenFile(t *testing.T) {
	built := site{document: ".vitepress/dist/index.html"}
	for file, want := range map[string]bool{
		"style.css": true, ".vitepress/dist/app.js": true,
		".env": false, ".git/config": false, ".vitepress/dist/.env": false, "../a": false,
	} {
		expect.Equal(t, file, built.allows(file), want)
	}
	built.documentOnly = true
	expect.Equal(t, "with only its document", []bool{built.allows(built.document), built.allows("style.css")}, []bool{true, false})
}

func TestFindHeadEnd(t *testing.T) {
	// The bar stands where the theme belongs.
	for _, page := range []string{
		"<head><title>a</title>|</head><body>",
		"<head><script>'</head>'</script><!-- </head> -->|</HEAD>",
		"<head>|<body>",
		"<head><meta>|",
		"|<p>no head</head>",
	} {
		var l layout
		err := l.findPlaces(strings.NewReader(strings.Replace(page, "|", "", 1)))
		got := l.headEnd
		expect.NoError(t, err)
		expect.Equal(t, page, int(got), strings.Index(page, "|"))
	}
}
