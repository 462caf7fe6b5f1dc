// Package planted shows that the simulator can fail. It builds the simulator with
// bugs laid over the production source by the go command's -overlay, turns on one
// at a time, and requires both a scenario and a random script to catch it.
package planted
