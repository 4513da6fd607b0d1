package supervisor

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/test/expect"
)

func TestStartFailure(t *testing.T) {
	began := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	record := func(later time.Duration, message, err string) string {
		return fmt.Sprintf(`{"time":%q,"msg":%q,"error":%q}`+"\n", began.Add(later).Format(time.RFC3339), message, err)
	}
	up, failed := record(time.Second, upMessage, ""), record(time.Second, failedMessage, "no port")
	for name, c := range map[string]struct{ log, want string }{
		"no start":            {"", ""},
		"failed":              {up + failed + record(time.Second, "call", "other"), "no port"},
		"failed twice":        {record(0, failedMessage, "no disk") + failed, "no port"},
		"failed, then up":     {failed + up, ""},
		"failed before":       {record(-time.Hour, failedMessage, "no disk"), ""},
		"a record that's cut": {failed[:len(failed)-5], ""},
	} {
		dir := home.Dir(t.TempDir())
		expect.NoError(t, dir.Create())
		expect.NoError(t, os.WriteFile(dir.Log(), []byte(c.log), 0o600))
		expect.Equal(t, name, StartFailure(dir, began), c.want)
	}
}
