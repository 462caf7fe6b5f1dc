package checkpoint

import "github.com/reeve-runtime/reeve/actors/provider"

// Take carries out an order for a shim.
func (o Order) Take() provider.Checkpointed { return o.take() }
