package pi

import "github.com/reeve-runtime/reeve/actors/provider"

// CheckLogin asks for the models that Pi has credentials for.
func (c *codec) CheckLogin(report func(loggedOut bool)) (step provider.Step) {
	c.call(&step, object{"type": "get_available_models"}, func(_ *provider.Step, r response) {
		report(r.Success && len(r.Data.Models) == 0)
	})
	return step
}
