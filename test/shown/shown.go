// Package shown has the table of how output is shown, which the page's tests run too.
package shown

import (
	_ "embed"
	"encoding/json"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

//go:embed shown.json
var table []byte

// A Case is some output, and the text that the viewer, a terminal and a search make of it.
type Case struct{ Name, Stored, Shown string }

// Cases returns the table.
func Cases(t testing.TB) (cases []Case) {
	expect.NoError(t, json.Unmarshal(table, &cases))
	return cases
}
