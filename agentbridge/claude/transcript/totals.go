package transcript

import (
	"bytes"
	"io"
)

// SavedTotals returns the tokens by model from which a process that resumes a transcript
// goes on counting. It reads only the end, and returns nil if they are not there.
func SavedTotals(path string) (totals Value, err error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	err = eachLine(io.NewSectionReader(file, max(0, info.Size()-tailBytes), tailBytes), func(raw []byte) bool {
		if fields := Value(raw).Object(); fields.Get("type").String() == "cost-state" {
			totals = bytes.Clone(fields.Get("modelUsage"))
		}
		return true
	})
	return totals, err
}
