package sandbox

import (
	"io"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestOurScriptComesAfterALegacyPagesCharset(t *testing.T) {
	for _, start := range []string{
		"<head><title>\x93\xfa</title><meta charset=shift_jis>",
		"<script src=a.js></script><title>\x93\xfa</title><META http-equiv=Content-Type content='text/html; CHARSET=shift_jis'>",
	} {
		page := strings.NewReader(start + "<script></script><body><meta charset=latin1>")
		l, err := measure(&resource{SectionReader: io.NewSectionReader(page, 0, page.Size()), file: page})
		expect.NoError(t, err)
		expect.Equal(t, "the script's place", l.preludeEnd, int64(len(start)))
	}
}
