package jsoncodec

// maxRequestValues is well above what the protos' bounds let any request hold.
const maxRequestValues = 10_000

// CountEntries returns the number of elements or members in a JSON array or object.
// It allocates nothing, whereas decoding takes up to 40 times the size of the text.
func CountEntries(data []byte) int {
	entries, _ := count(data)
	return entries
}

// count returns the entries of the outermost array or object, and those at every
// depth. An empty one counts as having one entry. It does not validate.
func count(data []byte) (outermost, all int) {
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == ']', c == '}':
			depth--
		case c == '[', c == '{':
			depth++
			fallthrough
		case c == ',':
			all++
			if depth == 1 {
				outermost++
			}
		}
	}
	return outermost, all
}
