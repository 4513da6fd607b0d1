// Manual writes the man pages and shell completions into a share folder. It is a program
// of its own so that homebase carries no Markdown-to-roff converter.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/homebase/homebase/cli/root"
)

func main() {
	share, version := os.Args[1], os.Args[2]
	in := func(folder, name string) string {
		if err := os.MkdirAll(filepath.Join(share, folder), 0o755); err != nil {
			log.Fatal(err)
		}
		return filepath.Join(share, folder, name)
	}
	command := root.New(nil, nil).Root
	command.DisableAutoGenTag = true
	command.InitDefaultVersionFlag()
	command.InitDefaultCompletionCmd()
	escapeMarkup(command)
	err := errors.Join(
		command.GenBashCompletionFileV2(in("bash-completion/completions", "homebase"), true),
		command.GenZshCompletionFile(in("zsh/site-functions", "_homebase")),
		command.GenFishCompletionFile(in("fish/vendor_completions.d", "homebase.fish"), true),
		doc.GenManTree(command, &doc.GenManHeader{Source: "Homebase " + version, Manual: "Homebase Manual"}, in("man/man1", "")),
	)
	if err != nil {
		log.Fatal(err)
	}
}

// escapeMarkup is needed because cobra reads a command's plain text as Markdown.
func escapeMarkup(command *cobra.Command) {
	command.Long = strings.NewReplacer("<", `\<`, "*", `\*`).Replace(command.Long)
	for _, sub := range command.Commands() {
		escapeMarkup(sub)
	}
}
