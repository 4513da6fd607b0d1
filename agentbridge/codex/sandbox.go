package codex

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Codex's plain sandboxes.
const (
	readOnly       = "read-only"
	workspaceWrite = "workspace-write"
	fullAccess     = "danger-full-access"
)

// Codex's built-in permission profiles, and the one that we define for a thread.
const (
	readOnlyProfile   = ":read-only"
	workspaceProfile  = ":workspace"
	fullAccessProfile = ":danger-full-access"
	ourProfile        = "homebase"
)

// A sandbox is a plain one or a permission profile. Only a profile can hide files, and
// Codex lets no command wholly out of one that does, even with an approval.
type sandbox struct {
	plain string

	profile string
	// access is added to the profile's own, and has an entry for each hidden path.
	access  table
	network bool
}

// chooseSandbox hides the secrets wherever a command could use them: with a network, or
// if it could write to the mesh's folders. It does not always, so that there is a mode in
// which the user can let a command out.
func chooseSandbox(mode pb.PermissionMode, workspace *pb.Workspace, own config, secret secrets) sandbox {
	exposed := secret.within(own.writableRoots(workspace))
	_, ownProfile := own.PermissionProfiles[own.Permissions]
	denied := own.deniedReads()
	workspaceSandbox := sandbox{profile: workspaceProfile, access: secret.hide(own.workspaceAccess()), network: own.WorkspaceWrite.NetworkAccess}

	switch mode {
	case pb.PermissionMode_PERMISSION_MODE_FULL:
		return sandbox{plain: fullAccess}

	case pb.PermissionMode_PERMISSION_MODE_PLAN:
		if len(denied) > 0 {
			return sandbox{profile: readOnlyProfile, access: secret.hide(denied)}
		}
		return sandbox{plain: readOnly}

	case pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT:
		switch plain := cmp.Or(own.SandboxMode, workspaceWrite); {
		case own.Permissions == fullAccessProfile:
			return sandbox{plain: fullAccess}
		case ownProfile, own.Permissions != "" && exposed:
			return sandbox{profile: own.Permissions, access: secret.hide(table{})}
		case own.Permissions != "":
			return sandbox{profile: own.Permissions}
		case plain != workspaceWrite:
			return sandbox{plain: plain}
		}
		fallthrough

	case pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS:
		if workspaceSandbox.network || exposed || len(denied) > 0 {
			addDenied(workspaceSandbox.access, denied)
			return workspaceSandbox
		}
		return sandbox{plain: workspaceWrite}

	default:
		// Never a plain one. There Codex takes one yes as permission to run a command that
		// fails a second time, with no sandbox.
		if len(denied) > 0 {
			return sandbox{profile: own.Permissions, access: secret.hide(table{})}
		}
		if workspace.GetSubfolder() != "" {
			// Each command is approved, and a build in a subfolder often writes above it.
			workspaceSandbox.access[workspace.GetDirectory()] = "write"
		}
		workspaceSandbox.network = true
		return workspaceSandbox
	}
}

func (b sandbox) addTo(settings *threadSettings) {
	settings.Sandbox, settings.Permissions = b.plain, b.profile
	switch {
	case b.plain != "":
		// The project's own configuration must not turn it on behind our choice.
		settings.Config["sandbox_workspace_write.network_access"] = false
	case b.access == nil:
	case strings.HasPrefix(b.profile, ":"): // Nothing can be added to a built-in one.
		settings.Permissions = ourProfile
		settings.Config["permissions"] = table{ourProfile: table{"extends": b.profile, "filesystem": b.access, "network": table{"enabled": b.network}}}
	default:
		settings.Config["permissions"] = table{b.profile: table{"filesystem": b.access}}
	}
}

// forgetTimeout keeps a server that hangs from holding up the end of a run.
const forgetTimeout = 2 * time.Second

// forgetProfileName keeps our profile's name out of a thread's history, where a plain
// `codex resume` would look it up in the user's configuration and fail. A thread that is
// given its own sandbox again in the older notation loses the name and keeps what is hidden.
//
// That takes Codex about 65 ms, so it comes after the turn and not before its first text.
func (s *server) forgetProfileName(ctx context.Context, th *thread) {
	s.mu.Lock()
	sandbox := th.namedSandbox
	th.namedSandbox = nil
	s.mu.Unlock()
	if sandbox == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), forgetTimeout)
	defer cancel()
	if err := threadUpdate.do(ctx, s, threadUpdateParams{ThreadID: th.id, SandboxPolicy: sandbox}); err != nil {
		slog.WarnContext(ctx, "could not make a thread resumable without Homebase", "thread", th.id)
	}
}

// advice says how to run what fails in a sandbox that cannot be left, given the one of
// accept-edits mode.
func (b sandbox) advice(acceptEdits sandbox) string {
	if b.access == nil {
		return ""
	}
	wayOut := "switch the session to Accept edits (`homebase mode SESSION accept-edits`), where Codex can ask to leave the sandbox"
	if acceptEdits.access != nil {
		wayOut = "switch the session to Full access (`homebase mode SESSION full`), which has no sandbox"
	}
	return fmt.Sprintf("Codex's sandbox probably stopped this. In this mode Codex can ask to write outside the project, but no command "+
		"leaves the sandbox, so ssh, sudo and browsers may fail. Run it in a terminal, or %s.", wayOut)
}

// sandboxSigns are what programs print, in lower case, when a sandbox is in their way.
var sandboxSigns = []string{
	"operation not permitted", "permission denied", "read-only file system", "sandbox",
	"no new privileges", "owned by uid", "effective uid is not 0", // sudo
	"bad owner or permissions", // ssh
}

// hitSandbox reports whether a command that has failed looks stopped by a sandbox. If Codex
// itself thinks so, it gives neither an exit code nor the output.
func (it item) hitSandbox() bool {
	text, ran := it.output()
	text = strings.ToLower(text)
	return !ran || slices.ContainsFunc(sandboxSigns, func(sign string) bool { return strings.Contains(text, sign) })
}

// workspaceAccess carries the user's choices for the plain sandbox into a profile.
func (c config) workspaceAccess() table {
	access := table{}
	for _, folder := range c.WorkspaceWrite.WritableRoots {
		access[folder] = "write"
	}
	if c.WorkspaceWrite.ExcludeTmp {
		access[":slash_tmp"] = "read"
	}
	if c.WorkspaceWrite.ExcludeTmpdir {
		access[":tmpdir"] = "read"
	}
	return access
}

// writableRoots returns where a command in the workspace sandbox may write.
func (c config) writableRoots(workspace *pb.Workspace) []string {
	roots := append([]string{workspace.GetDirectory()}, c.WorkspaceWrite.WritableRoots...)
	if !c.WorkspaceWrite.ExcludeTmp {
		roots = append(roots, "/tmp")
	}
	if !c.WorkspaceWrite.ExcludeTmpdir {
		roots = append(roots, os.Getenv("TMPDIR"))
	}
	return roots
}
