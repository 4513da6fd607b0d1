package api_test

import (
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/inprocess"
)

func TestAPreviewIsOutdatedByWhatItHasRead(t *testing.T) {
	m := inprocess.Start(t)
	m.Write("dist/index.html", "")
	for name, c := range map[string]struct {
		asked, file string
		exists      bool
	}{
		"the document":                 {"/dist/", "dist/index.html", true},
		"data in another folder":       {"/data/2026/rows.tsv", "data/2026/rows.tsv", true},
		"a file that was missing":      {"/new/later.json", "new/later.json", false},
		"an asset beside a built site": {"/assets/app.js", "dist/assets/app.js", true},
	} {
		if c.exists {
			m.Write(c.file, "before")
		}
		id := uuid.NewString()
		open := func() {
			_, err := m.OpenHtml(m.Ctx, &pb.OpenHtmlRequest{PreviewId: id, ProjectDirectory: m.Project, Path: "dist"})
			expect.NoError(t, err)
		}
		open()
		stream, err := m.WatchPreview(m.Ctx, &pb.WatchPreviewRequest{PreviewId: id})
		expect.NoError(t, err)
		read, _ := m.ReadHtmlPreviewResource(m.Ctx, &pb.ReadHtmlPreviewResourceRequest{PreviewId: id, Path: c.asked})
		if c.exists {
			expect.Equal(t, name, read.GetPath(), c.file)
		}
		m.Write(c.file, "after it was read")
		expect.Equal(t, name, len(drain(t, stream)), 1)

		// The next load has read none of it, and a refused file is none of its business.
		open()
		expect.Equal(t, "a hidden file", expect.Reason(m.ReadHtmlPreviewResource(m.Ctx, &pb.ReadHtmlPreviewResourceRequest{PreviewId: id, Path: "/.env"})), "RESOURCE_NOT_FOUND")
		m.Write(".env", name)
		stream, err = m.WatchPreview(m.Ctx, &pb.WatchPreviewRequest{PreviewId: id})
		expect.NoError(t, err)
		_, err = m.ClosePreview(m.Ctx, &pb.ClosePreviewRequest{PreviewId: id})
		expect.NoError(t, err)
		expect.Equal(t, name+", once closed", expect.Reason(stream.Recv()), "PREVIEW_NOT_FOUND")
	}
}
