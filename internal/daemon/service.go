package daemon

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/daemon/service"
	"github.com/homebase/homebase/internal/daemon/supervisor"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/loopback"
	"github.com/homebase/homebase/internal/wait"
)

const (
	listenOption = "--listen="
	// addressFile tells the service where to listen, for one start.
	addressFile = "address"
	servicePoll = 50 * time.Millisecond
)

// A ServiceState says whether systemd or launchd keeps the mesh running.
type ServiceState struct {
	Installed      bool   `json:"installed"`
	File           string `json:"file"`
	Running        bool   `json:"running"`
	SurvivesLogout bool   `json:"survivesLogout"`
	// Advice says what fixes a service that ends at logout.
	Advice string `json:"advice"`
}

// ServiceState takes the mesh's status, which is nil if there is no mesh.
func (d Daemon) ServiceState(ctx context.Context, mesh *pb.GetStatusResponse) ServiceState {
	unit := service.Of(d.Dir)
	state := ServiceState{Installed: unit.Installed(), File: unit.Path(), Running: mesh.GetManaged()}
	if state.Installed {
		state.Advice = unit.LogoutAdvice(ctx)
		state.SurvivesLogout = state.Advice == ""
	}
	return state
}

// ServiceInstalled runs no program, unlike ServiceState.
func (d Daemon) ServiceInstalled() bool { return service.Of(d.Dir).Installed() }

// ServiceAddress returns the address with which the service was installed, if any.
func (d Daemon) ServiceAddress() string {
	for _, word := range service.Of(d.Dir).Command() {
		if address, ok := strings.CutPrefix(word, listenOption); ok {
			return address
		}
	}
	return ""
}

// InstallService defines the service, which the next Restart starts. An empty address is
// the default. If it fails, all stays as it was.
func (d Daemon) InstallService(ctx context.Context, address string) error {
	if err := cmp.Or(checkAddress(address, d.Address(ctx)), refuseInsideTurn(), d.Dir.Create()); err != nil {
		return err
	}
	program := cmp.Or(FindOnPath(d.Program), d.Program) // An upgrade may move a link's target.
	err := service.Of(d.Dir).Install(ctx, []string{program, "service", "run", listenOption + address})
	if fault.Is(err, fault.Rejected) {
		return fault.WithAdvice(err, "The service needs a login of your own, on a system with systemd or launchd. Without one, use "+d.hint("up --detach")+".")
	}
	return err
}

// checkAddress refuses an address that the next mesh could not open.
func checkAddress(address, running string) error {
	chosen, err := loopback.Parse(address, supervisor.DefaultAddress)
	if err != nil || address == "" || chosen.String() == running {
		return err
	}
	port, err := loopback.Listen(address, supervisor.DefaultAddress)
	if err != nil {
		return err
	}
	return port.Close()
}

// FindOnPath returns the homebase on PATH if that is this program or a link to it, or else "".
func FindOnPath(program string) string {
	onPath, err := exec.LookPath("homebase")
	target, _ := filepath.EvalSymlinks(onPath)
	if err != nil || !filepath.IsAbs(onPath) || target != program {
		return ""
	}
	return onPath
}

// UninstallService stops the service once it is idle, or now, and removes it. A mesh that
// was started some other way stays.
func (d Daemon) UninstallService(ctx context.Context, now bool) error {
	status, err := d.Status(ctx)
	if err != nil || status.GetManaged() {
		lock, err := d.stopWhenIdle(ctx, now, func() error { return nil })
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	return service.Of(d.Dir).Uninstall(context.WithoutCancel(ctx))
}

// checkService refuses if the mesh must start as a service that cannot start.
func (d Daemon) checkService(ctx context.Context) error {
	if err := service.Of(d.Dir).Check(ctx); err != nil {
		return fault.WithAdvice(err, "Nothing was stopped. Repeat "+d.hint("service install")+" in a login of your own, or do without it after "+d.hint("service uninstall")+".")
	}
	return nil
}

func (d Daemon) startService(ctx context.Context, address string) error {
	if address != "" {
		if err := os.WriteFile(d.Dir.Run(addressFile), []byte(address), 0o600); err != nil {
			return fmt.Errorf("pass the address to the service: %w", err)
		}
		defer os.Remove(d.Dir.Run(addressFile))
	}
	unit := service.Of(d.Dir)
	began := time.Now()
	if err := unit.Start(ctx); err != nil {
		return fault.WithAdvice(err, "After "+d.hint("service uninstall")+", Homebase starts without the service manager.")
	}
	for {
		if _, err := d.Status(ctx); err == nil {
			return nil
		}
		if !unit.Active(ctx) && ctx.Err() == nil {
			_ = unit.Stop(ctx) // Trying again would only hide the cause.
			return fault.RunFailed.Because(reason.ServiceFailed, "The service did not start: %s",
				cmp.Or(supervisor.StartFailure(d.Dir, began), "it logged no reason. If Homebase has moved, repeat "+d.hint("service install")+"."))
		}
		if err := wait.Sleep(ctx, servicePoll); err != nil {
			return err
		}
	}
}

// RunService is the main function of the process that the manager starts. It gives that
// process the login shell's environment, and runs the mesh in it.
func (d Daemon) RunService(ctx context.Context, services []supervisor.Service, address string) error {
	once, _ := os.ReadFile(d.Dir.Run(addressFile))
	mesh := supervisor.Mesh{Dir: d.Dir, Services: services, Address: cmp.Or(string(once), address), Managed: true, Ready: func(*pb.GetStatusResponse) {}}
	if err := adoptShellEnvironment(ctx); err != nil {
		mesh.EnvironmentProblem = err.Error()
	}
	return mesh.Run(ctx)
}
