package remote_test

import (
	"fmt"
	"testing"

	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestADamagedEntryIsListedAndSaysWhatToDo(t *testing.T) {
	store := remote.Store{Dir: home.Dir(t.TempDir())}
	path := store.Dir.Data("remotes/laptop.json")
	expect.NoError(t, rig.WriteFile(path, "{"))
	names, err := store.Names()
	expect.NoError(t, err)
	expect.Equal(t, "the names", names, []string{"laptop"})
	_, err = store.Find("laptop")
	expect.Equal(t, "the error", fmt.Sprint(err), path+" is damaged; remove it and pair again")
}
