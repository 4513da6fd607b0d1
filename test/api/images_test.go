package api_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"golang.org/x/image/tiff"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/inprocess"
)

func TestImagesAtFullSize(t *testing.T) {
	m := inprocess.Start(t)
	rendition := func(path string, fullSize bool) *pb.ReadMediaRenditionResponse {
		read, err := m.ReadMediaRendition(m.Ctx, &pb.ReadMediaRenditionRequest{ProjectDirectory: m.Project, Path: path, FullSize: fullSize})
		expect.NoError(t, err)
		return read
	}
	var asPNG, asTIFF bytes.Buffer
	tall := image.NewGray(image.Rect(0, 0, 16, 4096))
	expect.NoError(t, png.Encode(&asPNG, tall))
	expect.NoError(t, tiff.Encode(&asTIFF, tall, nil))
	for path, saved := range map[string]string{"tall.png": asPNG.String(), "tall.tiff": asTIFF.String()} {
		m.Write(path, saved)
		for fullSize, want := range map[bool]int{false: 2048, true: 4096} {
			size, err := png.DecodeConfig(bytes.NewReader(rendition(path, fullSize).GetData()))
			expect.NoError(t, err)
			expect.Equal(t, "the height of "+path, size.Height, want)
		}
	}
	for path, want := range map[string]string{"a.avif": "image/avif", "a.ICO": "image/x-icon", "a.apng": "image/apng", "a.heic": "image/heic"} {
		m.Write(path, "for the browser to decode")
		read := rendition(path, false)
		expect.Equal(t, path, []string{read.GetMimeType(), string(read.GetData())}, []string{want, m.Read(path)})
	}
}
