package accounts

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestWindow(t *testing.T) {
	for want, reading := range map[string]*pb.LimitReading{
		"primary":          {Window: "primary"},
		"primary (90 min)": {Window: "primary", WindowMinutes: 90},
		"primary (5 h)":    {Window: "primary", WindowMinutes: 5 * 60},
		"secondary (7 d)":  {Window: "secondary", WindowMinutes: 7 * 24 * 60},
	} {
		expect.Equal(t, "window", window(reading), want)
	}
}
