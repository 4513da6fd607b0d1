package verdict

import "github.com/homebase/homebase/test/soak/record"

// DeletedMeansErased checks that no file of the data folder holds the word of a deleted
// session. That of each other session must be found, or the search would prove nothing.
func DeletedMeansErased(r *record.Record) Verdict {
	v := &Verdict{Promise: "Deleted means erased", Unit: "sessions"}
	for _, s := range r.Sessions {
		v.Checked++
		switch found := len(s.WordIn) > 0; {
		case s.Deleted && found:
			v.breach("%s was deleted, and its word is still in %q", s.Title, s.WordIn)
		case !s.Deleted && !found:
			v.breach("%s was kept, and the search missed its word", s.Title)
		}
	}
	return v.done()
}
