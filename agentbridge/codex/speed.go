package codex

import (
	"context"
	"log/slog"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Codex's service tiers.
const (
	standardTier = "default"
	fastTier     = "priority"
	flexTier     = "flex" // slower and cheaper
)

// chooseTier always names a tier, since Codex would otherwise keep the thread's last one
// or use its configuration's.
func chooseTier(spec *pb.RunSpec, own config) string {
	if spec.GetSpeedMode() == pb.SpeedMode_SPEED_MODE_FAST {
		return fastTier
	}
	return own.tierWithoutFast()
}

// tierWithoutFast never costs more than the standard tier.
func (c config) tierWithoutFast() string {
	if c.ServiceTier == flexTier {
		return flexTier
	}
	return standardTier
}

// endFast follows a turn. Codex saves the tier with the thread, where it would go on
// applying to the turns that Codex begins, and to those in its terminal.
func (s *server) endFast(ctx context.Context, t *turn) {
	if t.options.ServiceTier != fastTier {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), forgetTimeout)
	defer cancel()
	params := threadUpdateParams{ThreadID: t.thread.id, turnOptions: turnOptions{ServiceTier: t.tierAfter}}
	if err := threadUpdate.do(ctx, s, params); err != nil {
		slog.WarnContext(ctx, "could not take a thread off the fast tier", "thread", t.thread.id)
	}
}

// checkFast tells the user if Fast will have no effect, which Codex does not report.
func (s *server) checkFast(ctx context.Context, t *turn, own config) {
	if t.options.ServiceTier != fastTier {
		return
	}
	if enabled := own.Features.FastMode; enabled != nil && !*enabled {
		t.run.Notice("This run uses standard speed, because Codex's configuration turns `fast_mode` off.")
		return
	}
	name := t.mode.Settings.Model
	models, err := modelList.call(ctx, s, modelListParams{IncludeHidden: true})
	// Without the list we cannot tell, and the turn can do without.
	if err == nil && !slices.ContainsFunc(models.Data, func(model modelInfo) bool { return model.Model == name && model.hasFastTier() }) {
		t.run.Notice("This run uses standard speed, because Codex has no fast tier for " + name + ".")
	}
}

func (m modelInfo) hasFastTier() bool {
	return slices.Contains(m.ServiceTiers, serviceTier{ID: fastTier})
}
