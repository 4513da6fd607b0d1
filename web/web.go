// Package web holds the built web client, so that building Homebase needs no Node.
package web

import (
	"embed"
	"io/fs"
)

//go:embed dist
var dist embed.FS

// Bundle has index.html and remote.html at its root, and files with hashed names under assets/.
var Bundle, _ = fs.Sub(dist, "dist") // It fails only for an invalid name.
