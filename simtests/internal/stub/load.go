package stub

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The directives that benchmarks use:
//
//	pingpong N       ask N times, one after another, and say the median round trip in nanoseconds
//	tree N FANOUT    start N subagents, each with one request and up to FANOUT children
//	edit BYTES       ask leave to write a file of this size
//	log BYTES        run a command whose output is this much of a test log

var (
	made  int
	noise = rand.New(rand.NewPCG(1, 1)) //nolint:gosec // every run is to have the same output
)

func (a *agent) load(verb string, count, size int) {
	switch verb {
	case "pingpong":
		trips := make([]time.Duration, count)
		for i := range trips {
			began := time.Now()
			<-a.ask("echo " + strconv.Itoa(i))
			trips[i] = time.Since(began)
		}
		slices.Sort(trips)
		say(fmt.Sprintf("median %d", trips[count/2]))
	case "edit":
		<-a.permit(object{"toolCallId": "e", "kind": "edit", "content": []object{{"type": "diff", "path": "huge.txt", "newText": strings.Repeat("x", count)}}})
	case "tree":
		a.tree(count, size)
	case "log":
		made++
		name := "./" + pick(packages)
		call := object{"sessionUpdate": "tool_call", "toolCallId": strconv.Itoa(made), "kind": "execute", "title": "go test -v " + name}
		update(call)
		call["sessionUpdate"] = "tool_call_update"
		call["status"] = "completed"
		call["content"] = []object{{"type": "content", "content": object{"type": "text", "text": testLog(count)}}}
		update(call)
	}
}

func (a *agent) tree(count, fanout int) {
	sessions := []string{session}
	for i := range count {
		made++
		id := "node-" + strconv.Itoa(made)
		sessions = append(sessions, id)
		send(object{"method": "session/update", "params": object{"sessionId": sessions[i/fanout], "update": object{
			"sessionUpdate": "subagent_update", "sessionId": id, "title": id, "state": object{"state": "running"},
		}}})
		a.mu.Lock()
		request := len(a.requests)
		a.requests = append(a.requests, make(chan string, 1))
		a.mu.Unlock()
		send(object{"id": request, "method": "session/request_permission", "params": object{
			"sessionId": id, "toolCall": object{"toolCallId": "c", "kind": "execute", "rawInput": object{"command": "make " + id}},
			"options": []object{{"optionId": "allow", "kind": "allow_once"}},
		}})
	}
}

var (
	packages = strings.Fields("store parser server client cache auth queue config")
	subjects = strings.Fields("Open Close Read Write Retry Timeout Parse Encode")
	cases    = strings.Fields("Empty Large Twice Concurrently AfterRestart WithError")
)

func pick(words []string) string { return words[noise.IntN(len(words))] }

// testLog varies as a real one does, so that it compresses no better.
func testLog(size int) string {
	var log strings.Builder
	for log.Len() < size {
		fmt.Fprintf(&log, "=== RUN   Test%s\n--- PASS: Test%[1]s (0.%02ds)\n", pick(subjects)+pick(cases), noise.IntN(30))
	}
	return log.String()[:size]
}
