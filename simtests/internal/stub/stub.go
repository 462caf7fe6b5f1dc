// Package stub is an ACP agent for tests, which shares no code with Reeve. It
// takes each prompt as a script, with directives separated by ";":
//
//	say TEXT         send a chunk; TEXT may be a quoted Go string
//	stream N BYTES   send N chunks, as Chunk makes them
//	drip N BYTES     the same, a few milliseconds apart
//	tool BYTES       use a tool that has this much output
//	ask COMMAND      ask leave to run COMMAND, which may be quoted, and say the outcome
//	many N           ask for N commands at once, and wait for no reply
//	touch FILE       the same, and create FILE if allowed, even after a cancel
//	tools N          use N tools, one after another
//	update JSON      send this session update, such as a thought or a tool call
//	permit JSON      ask leave for this tool call, such as an edit, and say the outcome
//	elicit JSON      ask for a form with this message and requestedSchema, and say the outcome
//	spawn TITLE      start a subagent of whoever speaks, which speaks from now on
//	return           let the speaker's owner speak again, and leave the subagent running
//	call TOOL JSON   use one of Reeve's tools, and say its result on a line
//	escape           start a process in a session of its own that ignores SIGTERM
//	dial PATTERN     connect to the unix socket that matches, and say all that it sends
//	sh SCRIPT        run a script without asking, and say its output
//	preface          say what Reeve has put before the script
//	settings         say its model and its effort
//	attached         say the type and the size of each further block of the prompt
//	tokens IN OUT    end the turn with this usage. For cost and context, send a usage_update
//	/compact TEXT    say that it has
//	deaf             ignore cancels from now on
//	until FILE       wait until FILE exists
//	hang             wait until cancelled
//	fail TEXT        end the turn with an error
//	exit             exit at once
//
// floods.go and load.go have more.
package stub

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Argument makes a program that calls Init be the stub.
const Argument = "be-the-stub"

// Unavailable names a file. While that is in its directory, the stub resumes no conversation.
const Unavailable = "unavailable"

// lifetime bounds the stub and what it starts, whatever becomes of the test.
const lifetime = 5 * time.Minute

const dripPause = 3 * time.Millisecond

var session = "stub-" + strconv.Itoa(os.Getpid())

type object = map[string]any

type agent struct {
	mu            sync.Mutex
	cancel        context.CancelFunc
	deaf          bool
	model, effort string
	attached      []block
	usage         object
	requests      []chan string // by id
}

// Init is the stub's whole life, if this process was started as one. Otherwise it returns.
func Init() {
	if len(os.Args) < 2 || os.Args[1] != Argument {
		return
	}
	time.AfterFunc(lifetime, func() { os.Exit(0) })
	a := &agent{cancel: func() {}, model: "small", effort: "low"}
	for in := json.NewDecoder(os.Stdin); ; {
		var m message
		if in.Decode(&m) != nil {
			os.Exit(0)
		}
		a.receive(m)
	}
}

type message struct {
	ID     int
	Method string
	Params struct {
		Prompt          []block
		ConfigID, Value string
		Cwd             string
		MCPServers      []toolServer
		SessionID       string
	}
	Result struct {
		Outcome struct{ Outcome, OptionID string }
		Action  string
		Content json.RawMessage
	}
}

func (a *agent) receive(m message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch m.Method {
	case "":
		a.requests[m.ID] <- m.Result.Outcome.OptionID + m.Result.Action + string(m.Result.Content)
		close(a.requests[m.ID]) // so that a second reply is a crash
	case "initialize":
		send(object{"id": m.ID, "result": object{"protocolVersion": 1, "agentCapabilities": capabilities}})
	case "session/new":
		offer(m.Params.MCPServers)
		offerCommands()
		send(object{"id": m.ID, "result": object{"sessionId": session, "configOptions": a.settings()}})
	case "session/set_config_option":
		a.choose(m)
	case "session/list":
		send(object{"id": m.ID, "result": conversationsIn(m.Params.Cwd)})
	case "session/load":
		if _, err := os.Stat(Unavailable); err == nil {
			send(object{"id": m.ID, "error": object{"code": -32603, "message": "503 Service Unavailable"}})
			return
		}
		offer(m.Params.MCPServers)
		session = m.Params.SessionID
		offerCommands()
		send(object{"id": m.ID, "result": object{"configOptions": a.settings()}})
	case "session/prompt":
		turn, cancel := context.WithCancel(context.Background())
		a.cancel = cancel
		a.attached = m.Params.Prompt[1:]
		go func() {
			defer cancel()
			reply := a.follow(turn, m.Params.Prompt[0].Text)
			reply["id"] = m.ID
			send(reply)
		}()
	case "session/cancel":
		if !a.deaf && m.Params.SessionID != session {
			endSubagent(m.Params.SessionID)
		} else if !a.deaf {
			a.cancel()
		}
	}
}

func (a *agent) follow(turn context.Context, script string) (reply object) {
	speaker = session
	a.usage = nil
	preface, rest, isPrefaced := strings.Cut(script, "The message itself follows.\n\n")
	if isPrefaced {
		script = rest
	}
	for directive := range strings.SplitSeq(script, ";") {
		verb, argument, _ := strings.Cut(strings.TrimSpace(directive), " ")
		if unquoted, err := strconv.Unquote(argument); err == nil {
			argument = unquoted
		}
		if verb == "preface" && isPrefaced {
			say(preface)
		}
		if verb == "fail" {
			return object{"error": object{"code": -32603, "message": argument}}
		}
		a.do(turn, verb, argument)
		if turn.Err() != nil {
			return object{"result": object{"stopReason": "cancelled"}}
		}
	}
	return object{"result": object{"stopReason": "end_turn", "usage": a.usage}}
}

func (a *agent) do(turn context.Context, verb, argument string) {
	var count, size int
	_, _ = fmt.Sscan(argument, &count, &size) // most directives have neither
	switch verb {
	case "say":
		say(argument)
	case "stream":
		for i := 0; i < count && turn.Err() == nil; i++ {
			say(Chunk(i, size))
		}
	case "drip":
		for i := 0; i < count && turn.Err() == nil; i++ {
			say(Chunk(i, size))
			time.Sleep(dripPause)
		}
	case "tool":
		output := []object{{"type": "content", "content": object{"type": "text", "text": strings.Repeat("o", count)}}}
		update(object{"sessionUpdate": "tool_call", "toolCallId": "t", "title": "a tool", "status": "completed", "content": output})
	case "tools":
		for i := 0; i < count && turn.Err() == nil; i++ {
			update(object{"sessionUpdate": "tool_call", "toolCallId": "t", "title": "tool " + strconv.Itoa(i), "status": "completed"})
		}
	case "update":
		update(parse(argument))
	case "permit":
		say("outcome: " + <-a.permit(parse(argument), object{"optionId": "always", "kind": "allow_always"}) + "\n")
	case "elicit":
		form := parse(argument)
		form["mode"] = "form"
		say("outcome: " + <-a.request("elicitation/create", form) + "\n")
	case "spawn":
		spawn(argument)
	case "return":
		speaker = path.Dir(speaker)
	case "ask":
		say("outcome: " + <-a.ask(argument) + "\n")
	case "many":
		for i := range count {
			a.ask(strconv.Itoa(i))
		}
	case "touch":
		if <-a.ask("touch "+argument) == "allow" {
			check(os.WriteFile(argument, nil, 0o600))
		}
	case "call":
		say(call(turn, argument) + "\n")
	case "escape":
		script := fmt.Sprintf(`trap "" TERM; setsid sleep %d >/dev/null 2>&1 &`, lifetime/time.Second)
		check(exec.Command("sh", "-c", script).Run())
	case "dial":
		say(dial(argument))
	case "sh":
		output, _ := exec.CommandContext(turn, "sh", "-c", argument).CombinedOutput() // a failure says so there
		say(string(output))
	case "deaf":
		a.mu.Lock()
		a.deaf = true
		a.mu.Unlock()
	case "until":
		for _, err := os.Stat(argument); err != nil && turn.Err() == nil; _, err = os.Stat(argument) {
			time.Sleep(2 * time.Millisecond)
		}
	case "hang":
		<-turn.Done()
	case "exit":
		os.Exit(3)
	default:
		a.flood(turn, verb, argument, count, size)
		a.load(verb, count, size)
		a.feature(verb, argument, count, size)
	}
}

func (a *agent) ask(command string) (option <-chan string) {
	return a.permit(object{"kind": "execute", "rawInput": object{"command": command}})
}

func (a *agent) permit(call object, options ...object) (option <-chan string) {
	call["toolCallId"] = "c"
	options = append(options, object{"optionId": "allow", "kind": "allow_once"}, object{"optionId": "deny", "kind": "reject_once"})
	return a.request("session/request_permission", object{"toolCall": call, "options": options})
}

func (a *agent) request(method string, params object) (outcome <-chan string) {
	chosen := make(chan string, 1)
	a.mu.Lock()
	id := len(a.requests)
	a.requests = append(a.requests, chosen)
	a.mu.Unlock()
	params["sessionId"] = speaker
	send(object{"id": id, "method": method, "params": params})
	return chosen
}

func dial(pattern string) string {
	matches, err := filepath.Glob(pattern)
	check(err)
	conn, err := net.Dial("unix", matches[0])
	check(err)
	defer conn.Close()
	sent, err := io.ReadAll(conn)
	check(err)
	return strconv.Quote(string(sent))
}

// parse keeps each number as it was written.
func parse(text string) (parsed object) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	check(decoder.Decode(&parsed))
	return parsed
}

// Chunk is the i-th chunk of a stream, which starts with its number.
func Chunk(i, size int) string {
	number := strconv.Itoa(i)
	return number + strings.Repeat("x", size-len(number))
}

// say writes its envelope by hand, so that the stub is not what a benchmark measures.
func say(text string) {
	quoted, err := json.Marshal(text)
	check(err)
	write(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"` + speaker + `","update":` +
		`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":` + string(quoted) + "}}}}\n")
}

func update(update object) {
	send(object{"method": "session/update", "params": object{"sessionId": speaker, "update": update}})
}

func send(m object) {
	m["jsonrpc"] = "2.0"
	line, err := json.Marshal(m)
	check(err)
	write(string(line) + "\n")
}

func write(line string) {
	_, err := os.Stdout.WriteString(line)
	check(err)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
