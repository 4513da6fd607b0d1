package api

import _ "embed"

//go:generate go run ./internal/amendopenapi homebase.swagger.json
//go:generate go run ./internal/typescript ../web/src/api/generated.ts

// OpenAPI describes the REST routes.
//
//go:embed homebase.swagger.json
var OpenAPI []byte
