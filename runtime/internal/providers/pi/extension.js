// Reeve's extension for Pi. Reeve writes this file anew each time it launches Pi.
//
// Pi has no approvals of its own, so this asks Reeve before every call that can
// act. Its only channel is Pi's dialogs, which RPC mode carries on stdout and stdin.

/**
 * @typedef {{url: string, token: string, name: string}} Server
 * @typedef {{key: string, server?: Server}} Link
 * @typedef {{toolName: string, toolCallId: string, parentToolCallId?: string, input: Record<string, unknown>}} Call
 * @typedef {{name: string, sourceInfo: {source: string}, namespace?: {name: string, description?: string}}} Tool
 * @typedef {{block: true, reason: string}} Block
 *
 * @typedef {object} Context
 * @property {string} cwd
 * @property {AbortSignal} [signal]
 * @property {{getEntries(): {type: string}[]}} sessionManager
 * @property {object} ui
 * @property {(title: string, text: string, options?: {signal?: AbortSignal}) => Promise<string | undefined>} ui.input
 * @property {(message: string) => void} ui.notify
 *
 * @typedef {object} Pi
 * @property {(event: string, handler: (event: any, context: Context) => unknown) => void} on
 * @property {() => Tool[]} getAllTools
 * @property {(name: string, config: object) => void} registerMcpServer
 */

const greeting = "reeve:hello";
const serverDescription = "Tools of Reeve, which supervises this agent.";
const diffContext = 3;
/** A longer file is not read just to show what a write replaces. */
const maxReplacedBytes = 1 << 20;

/** Pi's own tools that cannot act. A code mode script can only call tools, and each of those calls comes here. */
const harmless = new Set([
  "read", "grep", "find", "ls", "tool_search", "codemode",
  "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource",
]);

/**
 * Imports what Pi provides at run time, and has no types here.
 * @param {string} name
 * @returns {Promise<any>}
 */
const load = name => import(name);

/** @param {Pi} pi */
export default function (pi) {
  // Pi loads extensions again on a reload, and Reeve answers only the first greeting.
  const shared = /** @type {{reeveLink?: Link}} */ (globalThis);
  // The key titles this extension's dialogs. Another's may have a title that the model chose.
  const link = (shared.reeveLink ??= { key: crypto.randomUUID() });

  pi.on("session_start", (/** @type {{reason: string}} */ { reason }, context) => {
    if (reason !== "startup") {
      connect(pi, link.server);
      if (reason !== "reload") context.ui.notify("An extension has switched conversations. Reeve will resume the one that it began with.");
      return;
    }
    const hasHistory = context.sessionManager.getEntries().some(entry => entry.type === "message");
    // A Pi that lacks this may also never say that its work is over.
    const isOutdated = typeof pi.registerMcpServer !== "function";
    // This must not be awaited: Pi reads its input only once the session has started.
    void context.ui.input(greeting, JSON.stringify({ key: link.key, hasHistory, isOutdated })).then(reply => {
      link.server = JSON.parse(reply ?? "{}").server;
      connect(pi, link.server);
    });
  });

  // Pi says nothing when a dialog times out.
  pi.on("ui_prompt_end", (_, context) => context.ui.notify(link.key));

  // If this throws, Pi blocks the call and gives the model the error.
  pi.on("tool_call", async (/** @type {Call} */ call, context) => {
    const tool = pi.getAllTools().find(({ name }) => name === call.toolName);
    const isPis = tool?.sourceInfo.source === "builtin";
    if (isPis && (harmless.has(call.toolName) || isReeves(tool, link.server))) return undefined;
    return ask(link.key, call, isPis ? await preview(call, context) : {}, context);
  });
}

/**
 * @param {Pi} pi
 * @param {Server | undefined} server
 */
function connect(pi, server) {
  if (!server) return;
  pi.registerMcpServer(server.name, {
    url: server.url,
    headers: { Authorization: `Bearer ${server.token}` },
    description: serverDescription,
    exposure: "direct", // or the model is not told of them
  });
}

/**
 * A server of the same name in the user's mcp.json takes the place of Reeve's, and the description shows that.
 * @param {Tool} tool
 * @param {Server | undefined} server
 */
function isReeves({ namespace }, server) {
  return server !== undefined && namespace?.name === `mcp__${server.name}` && namespace.description === serverDescription;
}

/**
 * @param {string} key
 * @param {Call} call
 * @param {{path?: string, diff?: string}} change
 * @param {Context} context
 * @returns {Promise<Block | undefined>}
 */
async function ask(key, call, change, { ui, cwd, signal }) {
  const approval = { call: call.toolCallId, parent: call.parentToolCallId, tool: call.toolName, input: call.input, cwd, ...change };
  // Without the signal, an abort would wait for this dialog.
  const { allow, note } = JSON.parse((await ui.input(key, JSON.stringify(approval), { signal })) ?? "{}");
  return allow === true ? undefined : { block: true, reason: `This call was not approved. ${note ?? ""}`.trim() };
}

/**
 * Runs Pi's own edit or write against a disk that only takes notes, so that the path and the diff are just what Pi would make them.
 * @param {Call} call
 * @param {Context} context
 * @returns {Promise<{path?: string, diff?: string}>}
 */
async function preview({ toolName, toolCallId, input }, { cwd, signal }) {
  if (toolName !== "edit" && toolName !== "write") return {};
  const [host, files] = await Promise.all([load("@earendil-works/pi-coding-agent"), load("node:fs/promises")]);
  let path = "", after = "";
  const operations = {
    access: files.access,
    readFile: files.readFile,
    mkdir: async () => {},
    writeFile: async (/** @type {string} */ target, /** @type {string} */ content) => void ([path, after] = [target, content]),
  };
  const define = toolName === "edit" ? host.createEditToolDefinition : host.createWriteToolDefinition;
  await define(cwd, { operations }).execute(toolCallId, input, signal);

  const existing = await files.stat(path).catch(() => undefined);
  const isShown = existing?.isFile() && (toolName === "edit" || existing.size <= maxReplacedBytes);
  const diff = host.generateUnifiedPatch(path, isShown ? await files.readFile(path, "utf8") : "", after, diffContext);
  return { path, diff: existing && !isShown ? `The ${existing.size} bytes that this replaces are not shown.\n${diff}` : diff };
}
