// Package article reads a web page's main content as Markdown.
package article

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/preview/render"
)

// Read fetches a page, unless the request brings it, and converts it.
func Read(ctx context.Context, request *pb.ReadWebPageRequest) (*pb.ReadWebPageResponse, error) {
	target, err := url.Parse(request.GetUrl())
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, fault.Invalid.Because(reason.InvalidURL, "%.200q is not an http or https URL.", request.GetUrl())
	}
	source := &page{target, "text/html", request.GetHtml()}
	if request.Html == nil {
		source, err = fetch(ctx, target, request)
		if moved, ok := errors.AsType[offHostError](err); ok {
			return &pb.ReadWebPageResponse{MovedTo: moved.url}, nil
		}
		if err != nil {
			return nil, err
		}
	} else if len(source.text) > maxPageBytes {
		return nil, errTooLarge
	}
	source.url.User = nil // Or every link would carry the password.
	source.text = strings.TrimPrefix(strings.ToValidUTF8(source.text, "\uFFFD"), "\uFEFF")

	var title, body string
	if source.mediaType == "text/html" || source.mediaType == "application/xhtml+xml" {
		if title, body, err = fromHTML(source); err != nil {
			return nil, fault.Rejected.Because(reason.NotAPage, "The page cannot be read: %v.", err)
		}
	} else {
		title, body = fromText(source)
	}
	title = strings.Join(strings.Fields(cmp.Or(title, strings.Trim(path.Base(source.url.EscapedPath()), "/."), source.url.Host)), " ")
	heading := strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "*", `\*`, "`", "\\`").Replace(title)
	return &pb.ReadWebPageResponse{Title: title, Markdown: "# " + heading + "\n\n" + strings.TrimSpace(body) + "\n", Url: source.url.String()}, nil
}

// fromText passes Markdown through, and fences any other text so that it keeps
// its layout.
func fromText(source *page) (title, body string) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.text)
	if extension := strings.ToLower(path.Ext(source.url.Path)); source.mediaType == "text/markdown" || extension == ".md" || extension == ".markdown" {
		return fromMarkdown(text)
	}
	language := ""
	for _, known := range []string{"json", "xml"} {
		if strings.HasSuffix(source.mediaType, known) {
			language = known
		}
	}
	return "", fenced(language, text)
}

// fromMarkdown fences front matter, which below the title would read as a heading.
func fromMarkdown(text string) (title, body string) {
	matter, body := render.CutFrontMatter(text)
	if rest, titled := strings.CutPrefix(strings.TrimSpace(body), "# "); titled {
		title, body, _ = strings.Cut(rest, "\n")
	}
	if matter.Text != "" {
		body = fenced(matter.Language, matter.Text) + "\n" + body
	}
	return title, body
}

func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}
