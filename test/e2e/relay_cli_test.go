package e2e_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rsc.io/qr"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/tap"
)

func TestASecondComputerWorksThroughARelayThatLearnsNothing(t *testing.T) {
	m := harness.Start(t)
	relay, token := m.NewRelay("--grace=1ms")
	relay.Record()
	laptop := m.NewLaptop()
	expect.Contains(t, "with no relay", m.CLI("pair").Stderr, "homebase link https://", "homebase pair --via")
	invitation := linkAndPairOnTerminals(t, m, laptop, relay.URL, token)

	report, note := harness.NumberedLines(300<<10)+"a needle of quartz\n", "A note about walruses."
	m.Write("quarterly-report.txt", report)
	m.Write(filepath.Join(string(laptop.Dir), "note.txt"), note)
	m.Write(".codex/config.toml", "")
	prompt := m.Model.Script(model.Step{Command: "sleep 0.3; touch approved; cat quarterly-report.txt"}, model.Step{Text: "All is well in Zanzibar."})
	term := openTerminal(t, laptop.Homebase("--remote=home", "run", "--agent=codex", "--attach=note.txt", prompt))
	term.expect("`homebase trust` on home", "")
	term.expect("Allow?", "y\n")
	term.expect("Zanzibar", "")
	term.expect("homebase --remote home run --session", "")
	expect.Equal(t, "exit status", term.exitStatus(), 0)
	expect.Equal(t, "ran in the only project", m.Exists("approved"), true)
	expect.Contains(t, "attachments", contentOf(t, m.Dir().Attachments()), note)

	s := latestSession(t, m)
	expect.Contains(t, "a search of the output", laptop.Remote("output", s.ID, "--grep=needle"), "a needle of quartz")
	laptop.Remote("get", "quarterly-report.txt")
	expect.Equal(t, "hash", sha256.Sum256([]byte(m.Read(filepath.Join(string(laptop.Dir), "quarterly-report.txt")))), sha256.Sum256([]byte(report)))
	expect.Contains(t, "export", laptop.Remote("export", s.ID), "Zanzibar")
	expect.Contains(t, "status", laptop.Remote("status"), " on home", "Remote access is up")
	projectsAreNamedRemotely(t, m, laptop)

	for _, refused := range [][]string{{"--remote=home", "down"}, {"--remote=home", "profile", "add", "--agent=codex", "work"}, {"--remote=", "sessions"}} {
		result := laptop.CLI(refused...)
		expect.Equal(t, "exit status of a refused command", result.Status, 2)
		expect.Contains(t, "the reason", result.Stderr, "--remote")
	}
	expect.Contains(t, "the relay's refusal", laptop.CLI("--remote=home", "--json", "call", "device.invite").Stderr, `"code":-32601`)
	expect.Contains(t, "the desktop's refusal", laptop.CLI("--remote=home", "--json", "project", "set", "--project=project", "--setup=true").Stderr, `"code":-32001`, "LOCAL_ONLY")
	expect.Equal(t, "the laptop has had a mesh", m.Exists(laptop.Dir.Log()), false)

	computer, stored := laptop.Computer(), contentOf(t, relay.Home)
	recording := string(relay.Recording())
	expect.Contains(t, "the recording", recording, "outbox.submit", "files.readBinary")
	content := []string{
		prompt, "Zanzibar", "quarterly-report", m.Project, report[1000:1060], "needle of quartz", note, invitation.Secret,
		"Command line on", `"computerName"`, `"` + computer.Name + `"`, string(computer.Key.Private), string(computer.Key.Public),
	}
	expect.Lacks(t, "what crossed the relay", recording, spellings(content)...)
	secrets := []string{token, invitation.Pass, invitation.Secret, computer.Pass}
	expect.Lacks(t, "the relay's folder and log", stored, spellings(append(content, secrets...))...)
	expect.Lacks(t, "the mesh's log", m.Read(m.Dir().Log()), spellings(secrets)...)

	urgentCallsOvertakeDownloads(t, m, relay, s, laptop)

	expect.Contains(t, "the remotes", laptop.CLI("remote", "list").Stdout, "home", "online")
	expect.Contains(t, "removal", laptop.CLI("remote", "remove", "home", "--json").Stdout, `"unpaired":true`)
	expect.Equal(t, "devices", m.DeviceIDs(), nil)
	expect.Equal(t, "exit status with a forgotten remote", laptop.CLI("--remote=home", "sessions").Status, 5)

	computer = laptop.Pair(m.Invitation().Link())
	m.MustCLI("down")
	expect.Eventually(t, "the desktop to be offline", func() bool { return answer(m, computer, devicelink.MethodPing, "", "{}") == "DESKTOP_OFFLINE" })
	expect.Equal(t, "with the desktop offline", laptop.CLI("--remote=home", "sessions"),
		harness.Result{Status: 8, Stderr: "The computer is offline: it sleeps, has no network, or does not run Homebase.\n"})
	expect.Contains(t, "the remotes", laptop.CLI("remote").Stdout, "last seen")
	expect.Contains(t, "removal", laptop.CLI("remote", "remove", "home").Stderr, "devices revoke "+computer.DeviceID[:8])
}

func linkAndPairOnTerminals(t *testing.T, m *harness.Mesh, laptop *harness.Laptop, url, token string) devicelink.Invitation {
	linking := openTerminal(t, m.Homebase(m.Ctx, "link", url))
	linking.expect("It is not shown.", "")
	linking.awaitNoEcho()
	linking.expect("", token+"\n")
	expect.Equal(t, "exit status of link", linking.exitStatus(), 0)
	expect.Lacks(t, "the screen", linking.text(), token)

	pairing := openTerminal(t, m.Homebase(m.Ctx, "pair"))
	pairing.expect("Waiting", "")
	link := regexp.MustCompile(`http://[^\s\x1b]+`).FindString(pairing.text())
	checkQR(t, pairing.text(), link)
	add := laptop.Homebase("remote", "add", "home", "-")
	add.Stdin = strings.NewReader(link + "\n")
	expect.Contains(t, "remote add", m.Run(add).Stdout, "Paired with")
	pairing.expect("Command line on", "")
	expect.Equal(t, "exit status of pair", pairing.exitStatus(), 0)

	identity, err := os.Stat(laptop.Dir.Data("remotes/home.json"))
	expect.NoError(t, err)
	expect.Equal(t, "the identity's mode", identity.Mode().Perm(), 0o600)
	invitation, err := devicelink.ParseLink(link)
	expect.NoError(t, err)
	return invitation
}

// checkQR reads the modules back, white on black, and expects a margin of four.
func checkQR(t *testing.T, screen, link string) {
	code, err := qr.Encode(link, qr.L)
	expect.NoError(t, err)
	lines := regexp.MustCompile(`\x1b\[38;5;231;48;5;16m([^\x1b]+)`).FindAllStringSubmatch(screen, -1)
	expect.Equal(t, "lines of the QR code", len(lines), (code.Size+9)/2)
	for y, line := range lines {
		cells := []rune(line[1])
		expect.Equal(t, "its width", len(cells), code.Size+8)
		for x, cell := range cells {
			if strings.ContainsRune("▄ ", cell) != code.Black(x-4, 2*y-4) || strings.ContainsRune("▀ ", cell) != code.Black(x-4, 2*y-3) {
				t.Fatalf("the QR code has %q at column %d of line %d", cell, x, y)
			}
		}
	}
}

func projectsAreNamedRemotely(t *testing.T, m *harness.Mesh, laptop *harness.Laptop) {
	second := filepath.Join(m.Home, "second")
	m.Write(filepath.Join(second, "file"), "In the second.")
	expect.Equal(t, "by a path from home", laptop.Remote("get", "--project=~/second", "file", "-"), "In the second.")
	expect.Contains(t, "with two projects", laptop.CLI("--remote=home", "run", "--agent=codex", "Hello.").Stderr, "--project", m.Project, second)
	expect.Contains(t, "by its name", laptop.Remote("project", "set", "--project=second", "--agent=claude"), second, "claude")
	expect.Equal(t, "a whole path", laptop.Remote("get", filepath.Join(second, "file"), "-"), "In the second.")
}

// urgentCallsOvertakeDownloads shares one channel, on which the downloads need most of a minute.
func urgentCallsOvertakeDownloads(t *testing.T, m *harness.Mesh, relay *rig.Relay, s *harness.Session, laptop *harness.Laptop) {
	const bytesPerSecond = 512 << 10
	m.Write("large", strings.Repeat("x", 4<<20))
	s.Send(model.Step{Command: harness.Sleep})
	request := s.AwaitRequest()

	var carried, finished atomic.Int64
	relay.Filter(func(_ context.Context, message tap.Message) []tap.Message {
		if message.ToRelay {
			time.Sleep(time.Duration(len(message.Data)) * time.Second / bytesPerSecond)
			carried.Add(int64(len(message.Data)))
		}
		return []tap.Message{message}
	})
	defer relay.Filter(nil)
	phone := api.NewClients(m.Dial(laptop.Computer()))
	var downloads sync.WaitGroup
	defer downloads.Wait()
	ctx, cancel := context.WithCancel(m.Ctx)
	defer cancel()
	for range 4 {
		downloads.Go(func() {
			_, _ = phone.ReadBinary(ctx, &pb.ReadBinaryRequest{ProjectDirectory: m.Project, Path: "large"})
			finished.Add(1)
		})
	}
	expect.Eventually(t, "the downloads to fill the link", func() bool { return carried.Load() > 400<<10 })

	_, err := phone.Respond(m.Ctx, &pb.RespondRequest{AppSessionId: s.ID, RequestId: request.GetId(), Decision: harness.Allow})
	expect.NoError(t, err)
	m.AwaitSleeping(1)
	_, err = phone.Interrupt(m.Ctx, &pb.InterruptRequest{AppSessionId: s.ID, RunId: s.Get().GetActiveRun().GetId()})
	expect.NoError(t, err)
	m.AwaitSleeping(0)
	expect.Equal(t, "downloads that had ended", finished.Load(), 0)
}

// contentOf returns all the files under a folder, joined.
func contentOf(t *testing.T, folder string) string {
	var all strings.Builder
	files := os.DirFS(folder)
	expect.NoError(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		all.Write(content)
		return err
	}))
	return all.String()
}

// spellings returns texts as they are, and as they would show anywhere in base64.
// One that is short enough to turn up in ciphertext by chance is left out.
func spellings(texts []string) (all []string) {
	const shortest = 6
	for _, text := range texts {
		if len(text) >= shortest {
			all = append(all, text)
		}
		for skipped := 0; skipped < 3 && len(text) >= shortest+2; skipped++ {
			aligned := []byte(text[skipped : skipped+(len(text)-skipped)/3*3])
			all = append(all, base64.StdEncoding.EncodeToString(aligned), base64.URLEncoding.EncodeToString(aligned))
		}
	}
	return all
}
