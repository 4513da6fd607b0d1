package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// keep runs a unit until it ends cleanly or is stopped.
func keep(unit string) error {
	ctx, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer cancel()
	settings, err := readUnit(unit)
	if err != nil {
		return err
	}
	if err := os.WriteFile(state("keeper"), fmt.Append(nil, os.Getpid()), 0o600); err != nil {
		return err
	}
	defer os.Remove(state("keeper"))
	delay, _ := time.ParseDuration(settings["RestartSec"] + "s")
	words := split(strings.ReplaceAll(settings["ExecStart"], "$$", "$"))
	for ctx.Err() == nil {
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Dir, command.Cancel = os.Getenv("HOME"), func() error { return command.Process.Signal(syscall.SIGTERM) }
		command.Env = append(split(settings["Environment"]), "PATH=/usr/bin:/bin")
		for _, name := range []string{"HOME", "SHELL", "GORACE"} {
			command.Env = append(command.Env, name+"="+os.Getenv(name))
		}
		_ = os.WriteFile(state("active"), nil, 0o600)
		fmt.Println()
		_ = os.Stdout.Close()
		err := command.Run()
		_ = os.Remove(state("active"))
		if err == nil || settings["Restart"] != "on-failure" {
			return err
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	return nil
}

func readUnit(unit string) (map[string]string, error) {
	text, err := os.ReadFile(filepath.Join(os.Getenv("HOME"), ".config/systemd/user", unit))
	settings := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		settings[name] = strings.NewReplacer("%%", "%", "%", "(a specifier)").Replace(value)
	}
	return settings, err
}

func split(value string) (words []string) {
	for _, word := range regexp.MustCompile(`"(\\.|[^"])*"|'[^']*'|\S+`).FindAllString(value, -1) {
		if word[0] == '"' {
			word, _ = strconv.Unquote(word)
		} else {
			word = strings.Trim(word, "'")
		}
		words = append(words, word)
	}
	return words
}
