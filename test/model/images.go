package model

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
)

// generateImage answers Codex's image tool with a black square.
func generateImage(w http.ResponseWriter, _ *http.Request) {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 64, 64))) // A buffer takes anything.
	fmt.Fprint(w, encode(object{"created": 1, "data": []object{{"b64_json": file.Bytes()}}}))
}
