package realpath

// askSpelling has nothing to correct, since Linux tells every spelling apart.
func askSpelling(path string) (string, bool) { return path, true }
