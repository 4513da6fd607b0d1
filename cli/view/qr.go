package view

import (
	"os"
	"strings"

	"golang.org/x/term"
	"rsc.io/qr"
)

const (
	// quietModules is the margin that the standard asks for.
	quietModules = 4
	// whiteOnBlack takes both from the colour cube, which themes leave alone.
	whiteOnBlack Style = "38;5;231;48;5;16"
)

// QR prints a QR code, two modules to a character. The light ones are drawn, so
// without colour it suits a dark terminal.
func (s *Screen) QR(text string) error {
	code, err := qr.Encode(text, qr.L)
	if err != nil {
		return err
	}
	for y := -quietModules; y < code.Size+quietModules; y += 2 {
		var line strings.Builder
		for x := -quietModules; x < code.Size+quietModules; x++ {
			line.WriteRune(halves(code.Black(x, y), code.Black(x, y+1)))
		}
		s.Line(whiteOnBlack, "%s", line.String())
	}
	// The caller's next line and the cursor need room too.
	if side := code.Size + 2*quietModules; !s.fits(side, side/2+3) {
		s.Line(Yellow, "To scan the code, enlarge this window or make its font smaller.")
	}
	return nil
}

// fits holds if the size is unknown.
func (s *Screen) fits(columns, rows int) bool {
	file, ok := s.w.(*os.File)
	if !ok {
		return true
	}
	width, height, _ := term.GetSize(int(file.Fd()))
	return height <= 0 || columns <= width && rows <= height
}

func halves(darkAbove, darkBelow bool) rune {
	switch {
	case darkAbove && darkBelow:
		return ' '
	case darkAbove:
		return '▄'
	case darkBelow:
		return '▀'
	default:
		return '█'
	}
}
