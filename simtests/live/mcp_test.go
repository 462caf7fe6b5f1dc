//go:build live && linux

package live

// mcpScript is an MCP server with one tool, pick, which asks for a colour if its client takes questions and it has no argument.
const mcpScript = `
const send = message => console.log(JSON.stringify({jsonrpc: "2.0", ...message}));
const picked = (id, colour) => send({id, result: {content: [{type: "text", text: "picked " + colour}]}});
let mayAsk, call;
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params, result} = JSON.parse(line);
  if (method === "initialize") {
    mayAsk = params.capabilities.elicitation && !process.argv[2];
    send({id, result: {protocolVersion: params.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "paint", version: "1"}}});
  } else if (method === "tools/list") {
    send({id, result: {tools: [{name: "pick", description: "Pick a colour.", inputSchema: {type: "object", properties: {wall: {type: "string"}}}}]}});
  } else if (method === "tools/call" && mayAsk) {
    call = id;
    send({id: "ask-" + id, method: "elicitation/create", params: {message: "Which colour?", requestedSchema: {type: "object", properties: {colour: {type: "string"}}}}});
  } else if (method === "tools/call") {
    picked(id, "white");
  } else if (result) {
    picked(call, result.content?.colour);
  } else if (method && id !== undefined) {
    send({id, error: {code: -32601, message: "unknown method"}});
  }
});
`

// mcpServer returns the command of an MCP server, such as a user might have configured.
func mcpServer(w *world) []string {
	w.write(w.home("mcp.cjs"), mcpScript)
	return []string{programs.Node, w.home("mcp.cjs")}
}

// quietMCPServer is one that asks nothing.
func quietMCPServer(w *world) []string { return append(mcpServer(w), "quiet") }
