package sandbox

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

// laxFiles has every file, confines nothing, and gives a few bytes at a time.
type laxFiles struct {
	pb.FileServiceClient
	mimeType string
	content  func(path string) string
}

func (l laxFiles) ReadUnderRoot(_ context.Context, request *pb.ReadUnderRootRequest, _ ...grpc.CallOption) (*pb.ReadUnderRootResponse, error) {
	resolved := path.Join(request.GetRoot(), request.GetPath())
	content, offset := l.content(resolved), request.GetOffset()
	return &pb.ReadUnderRootResponse{ResolvedPath: resolved, Block: &pb.ReadBinaryResponse{
		Offset: offset, Data: []byte(content[offset:min(int(offset)+7, len(content))]), ByteCount: int64(len(content)), MimeType: l.mimeType, ContentVersion: "1",
	}}, nil
}

func sandboxOver(files laxFiles) *Sandbox {
	s := New(files)
	s.previews.Add("id", newPreview(site{root: "/site", document: ".built/index.html"}, "/site"))
	return s
}

func FuzzPreviewPaths(f *testing.F) {
	for _, seed := range []string{"/", "/a/b.js", "/.built/a", "/.built/.env", "/.git/config", "/../a", "/%2e%2e/a", "/a/..%2f..%2fb", `/..\a`, "//a", "/a%00", "%"} {
		f.Add(seed)
	}
	s := sandboxOver(laxFiles{mimeType: "text/plain", content: func(path string) string { return path }})
	f.Fuzz(func(t *testing.T, escaped string) {
		block, err := s.ReadBlock(t.Context(), &pb.ReadHtmlPreviewResourceRequest{PreviewId: "id", Path: escaped})
		served := string(block.GetData())
		if err == nil && (!strings.HasPrefix(served, "/site/") || strings.Contains(strings.TrimPrefix(served+"/", "/site/.built/"), "/.") || strings.HasPrefix(served, "/site/.built/.")) {
			t.Fatalf("%s was served", served)
		}
		if decoded, undecodable := url.PathUnescape(escaped); undecodable == nil && decoded != reportPath && decoded != framePath {
			response := httptest.NewRecorder()
			s.ServeHTTP(response, &http.Request{Method: http.MethodGet, Host: "id.localhost", URL: &url.URL{Path: decoded}})
			expect.Equal(t, "HTTP agrees", response.Code == http.StatusOK && response.Body.String() == served, err == nil)
		}
	})
}

func FuzzPagesKeepTheirBytes(f *testing.F) {
	for _, seed := range []string{
		"<html><head><title>é</title></head><body>", `<head><script>"</head>"</script><!-- </head> --><BODY>`, "<head><title>", "<head><a b='", "<p>", "\xff\xfe<\x00", "\xe9", "",
	} {
		f.Add(seed, uint16(20))
	}
	f.Fuzz(func(t *testing.T, page string, offset uint16) {
		s := sandboxOver(laxFiles{mimeType: "text/html", content: func(string) string { return page }})
		read := func(offset int) string {
			block, err := s.ReadBlock(t.Context(), &pb.ReadHtmlPreviewResourceRequest{PreviewId: "id", Path: "/a.html", Offset: int64(offset)})
			expect.NoError(t, err)
			return string(block.GetData())
		}
		served := read(0)
		ours := strings.NewReplacer(themeStyle(nil), "", `<script id="hb-storage">`+storage+"</script>", "")
		script, kept := strings.CutPrefix(ours.Replace(served), page)
		expect.Equal(t, "the page, then the script", []any{kept, ours.Replace(strings.ReplaceAll(script, "\x00", ""))}, []any{true, "\n<script>" + navigation + "</script>\n"})
		expect.Equal(t, "it is UTF-8", utf8.ValidString(served), utf8.ValidString(page))
		from := int(offset) % len(served)
		expect.Equal(t, "from an offset", read(from), served[from:])
	})
}
