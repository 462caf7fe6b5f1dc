// Package planted shows that the simulator can fail. It builds the simulator
// once for each bug, with the bug laid over the production source by the go
// command's -overlay, and requires both a scenario and a random script to catch it.
package planted
