// Amendopenapi rewrites a generated OpenAPI document with what its generator
// cannot know: the token, the error body, and that 64-bit integers are numbers.
package main

import (
	"encoding/json"
	"log"
	"os"
)

type object = map[string]any

func main() {
	if err := amend(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func amend(path string) error {
	generated, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var document object
	if err := json.Unmarshal(generated, &document); err != nil {
		return err
	}

	document["info"] = object{"title": "Homebase", "version": "v1"}
	document["security"] = []object{{"bearer": []string{}}}
	document["securityDefinitions"] = object{"bearer": object{
		"type": "apiKey", "in": "header", "name": "Authorization",
		"description": "`Bearer ` and the output of `homebase token`.",
	}}
	text := object{"type": "string"}
	document["definitions"].(object)["Failure"] = record(object{"error": record(object{
		"code": object{"type": "integer"}, "message": text, "data": record(object{"reason": text}),
	})})
	amendNode(document)

	amended, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(amended, '\n'), 0o644)
}

func record(properties object) object { return object{"type": "object", "properties": properties} }

func amendNode(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			amendNode(child)
		}
	case object:
		if node["format"] == "int64" {
			node["type"] = "integer"
		}
		if responses, ok := node["responses"].(object); ok {
			responses["default"] = object{"description": "An error.", "schema": object{"$ref": "#/definitions/Failure"}}
		}
		for _, child := range node {
			amendNode(child)
		}
	}
}
