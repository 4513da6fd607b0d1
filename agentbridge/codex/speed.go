package codex

import (
	"context"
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
// or use its configuration's. Only Fast may choose one that costs more.
func chooseTier(spec *pb.RunSpec, own config) string {
	switch {
	case spec.GetSpeedMode() == pb.SpeedMode_SPEED_MODE_FAST:
		return fastTier
	case own.ServiceTier == flexTier:
		return flexTier
	default:
		return standardTier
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
