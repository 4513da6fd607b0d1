package api

import _ "embed"

//go:generate go run ./internal/amendopenapi homebase.swagger.json

// OpenAPI describes the REST routes.
//
//go:embed homebase.swagger.json
var OpenAPI []byte
