// Write makes a small data folder with one build of Homebase, for later versions to open:
//
//	go run ./test/kept/write BINARY NAME
package main

import (
	"archive/zip"
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"time"

	_ "github.com/homebase/homebase/internal/sqlite" // The driver.
	"github.com/homebase/homebase/test/kept"
	"github.com/homebase/homebase/test/rig"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: write BINARY NAME")
	}
	binary, name := os.Args[1], os.Args[2]
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	world := must(rig.NewWorld(ctx, must(filepath.Abs(binary)), nil))
	leave := must(kept.Occupy(world))
	defer func() { check(errors.Join(world.Close(), leave())) }()

	w := &writer{ctx: ctx, World: world, url: must(world.Up(ctx)).GetUrl(), record: kept.Record{Files: map[string][]byte{}, Held: map[string][]string{}}}
	w.token = must(world.Dir().Token())
	w.work()
	w.cli("down")
	w.keepClaimsFresh()

	for _, path := range []string{world.Dir().Data("token"), world.Dir().Run(""), filepath.Dir(world.Dir().Log())} {
		check(os.RemoveAll(path))
	}
	check(os.WriteFile(kept.RecordPath, must(json.MarshalIndent(w.record, "", " ")), 0o600))
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	check(errors.Join(archive.AddFS(os.DirFS(kept.Root)), archive.Close()))
	check(os.WriteFile(filepath.Join(kept.Archives(), name+".zip"), packed.Bytes(), 0o600))
}

// keepClaimsFresh dates them far ahead, since they last a week and the folder for good.
func (w *writer) keepClaimsFresh() {
	db := must(sql.Open("sqlite3", w.Dir().Data("gateway.db")))
	must(db.ExecContext(w.ctx, `UPDATE claims SET created_at = ?`, time.Now().AddDate(100, 0, 0).UnixMicro()))
	check(db.Close())
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// check panics rather than exits, so that the mesh is stopped.
func check(err error) {
	if err != nil {
		panic(err)
	}
}
