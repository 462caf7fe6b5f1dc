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
 * @typedef {{path?: string, realPath?: string, diff?: string, configuresPi?: boolean}} Change
 * @typedef {{provider: string, id: string}} Model
 * @typedef {{type: string, provider?: string, modelId?: string, message?: {role: string, provider?: string, model?: string}}} Entry
 *
 * @typedef {object} Context
 * @property {string} cwd
 * @property {AbortSignal} [signal]
 * @property {{getEntries(): Entry[], getBranch(): Entry[], getSessionId(): string}} sessionManager
 * @property {{getError(): string | undefined, getAvailable(): Model[]}} modelRegistry
 * @property {() => boolean} isProjectTrusted
 * @property {object} ui
 * @property {(title: string, text: string, options?: {signal?: AbortSignal}) => Promise<string | undefined>} ui.input
 * @property {(message: string) => void} ui.notify
 * @property {(key: string, text: string) => void} ui.setStatus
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

/** The tools that a list of plain names in the setting defaultTools leaves out. */
const selectable = new Set(["read", "bash", "powershell", "edit", "write", "grep", "find", "ls"]);

/**
 * Imports what Pi provides at run time, and has no types here.
 * @param {string} name
 * @returns {Promise<any>}
 */
const load = name => import(name);
const loadPi = () => load("@earendil-works/pi-coding-agent");

/** @param {Pi} pi */
export default function (pi) {
  // Pi loads extensions again on a reload, and Reeve answers only the first greeting.
  const shared = /** @type {{reeveLink?: Link}} */ (globalThis);
  // The key titles this extension's dialogs. Another's may have a title that the model chose.
  const link = (shared.reeveLink ??= { key: crypto.randomUUID() });

  /** @type {unknown} The setting defaultTools of a project that is not trusted. It can still take tools away. */
  let projectTools;

  // Pi asks this only if Reeve trusts the project: any other is launched with --no-approve.
  pi.on("project_trust", async (/** @type {{cwd: string}} */ { cwd }) => {
    await allowReadOnlySettings(cwd);
    return { trusted: (await isDistrusted(cwd)) ? "undecided" : "yes" };
  });

  pi.on("session_start", async (/** @type {{reason: string}} */ { reason }, context) => {
    const hasHistory = context.sessionManager.getEntries().some(entry => entry.type === "message");
    // A Pi that lacks this may also never say that its work is over.
    const isOutdated = typeof pi.registerMcpServer !== "function";
    const { mistakes = [], notices, tools, blocksImages } = isOutdated ? {} : await checkSettings(context);
    projectTools = tools;
    if (reason !== "startup") {
      connect(pi, link.server);
      context.ui.setStatus(link.key, JSON.stringify({ id: context.sessionManager.getSessionId(), hasHistory }));
      for (const mistake of mistakes) context.ui.notify(mistake);
      return;
    }
    const lostModel = hasHistory && !isOutdated ? findLostModel(context) : undefined;
    // This must not be awaited: Pi reads its input only once the session has started.
    void context.ui.input(greeting, JSON.stringify({ key: link.key, hasHistory, isOutdated, mistakes, notices, blocksImages, lostModel })).then(reply => {
      link.server = JSON.parse(reply ?? "{}").server;
      connect(pi, link.server);
    });
  });

  // Pi would move to the other conversation's directory, and load the programs there.
  pi.on("session_before_switch", async (/** @type {{targetSessionFile?: string}} */ { targetSessionFile }, context) => {
    if (!targetSessionFile) return undefined;
    const directory = (await loadPi()).SessionManager.open(targetSessionFile).getCwd();
    if ((await resolveLinks(directory)) === (await resolveLinks(context.cwd))) return undefined;
    context.ui.notify(`An extension tried to switch to a conversation in ${directory}, but a thread stays in its own directory.`);
    return { cancel: true };
  });

  // Pi says nothing when a dialog times out.
  pi.on("ui_prompt_end", (_, context) => context.ui.notify(link.key));

  // If this throws, Pi blocks the call and gives the model the error.
  pi.on("tool_call", async (/** @type {Call} */ call, context) => {
    const tool = pi.getAllTools().find(({ name }) => name === call.toolName);
    const isPis = tool?.sourceInfo.source === "builtin";
    if (leavesOut(projectTools, call.toolName)) return { block: true, reason: "The project's settings turn this tool off." };
    if (isPis && (harmless.has(call.toolName) || isReeves(tool, link.server))) return undefined;
    return ask(link.key, call, isPis ? await preview(call, context) : {}, context);
  });
}

/**
 * Pi makes a lock beside a file of settings even to read it, and drops the file if it cannot. A confined Pi cannot write in a project's .pi.
 * @param {string} cwd
 */
async function allowReadOnlySettings(cwd) {
  const host = await loadPi();
  const storage = Object.getPrototypeOf(host.SettingsManager.create(cwd, host.getAgentDir(), { projectTrusted: false }).storage ?? {});
  const lock = storage.acquireLockSyncWithRetry;
  if (!lock || storage.reeveAllowsReadOnly) return;
  storage.reeveAllowsReadOnly = true;
  storage.acquireLockSyncWithRetry = function (/** @type {string} */ path) {
    try {
      return lock.call(this, path);
    } catch (error) {
      if (!["EACCES", "EROFS"].includes(/** @type {{code: string}} */ (error).code)) throw error;
      return () => {};
    }
  };
}

/**
 * Says whether the user has told Pi not to trust a directory, which Reeve does not overrule.
 * @param {string} cwd
 */
async function isDistrusted(cwd) {
  const host = await loadPi();
  const decision = new host.ProjectTrustStore(host.getAgentDir()).get(cwd);
  const settings = host.SettingsManager.create(cwd, host.getAgentDir(), { projectTrusted: false });
  return decision === false || (decision === null && settings.getDefaultProjectTrust() === "never");
}

/**
 * Has Pi read its settings again, to learn what it could not read. Mistakes are in those that should apply.
 * @param {Context} context
 * @returns {Promise<{mistakes: string[], notices: string[], tools: unknown, blocksImages: boolean}>}
 */
async function checkSettings(context) {
  await allowReadOnlySettings(context.cwd);
  const isTrusted = context.isProjectTrusted();
  const settings = (await loadPi()).SettingsManager.create(context.cwd);
  const mistakes = [], notices = [];
  for (const { scope, path, error } of settings.drainErrors()) {
    if (error.code === "ELOCKED") continue; // by another Pi that is starting
    const text = `Invalid settings file ${path}: ${error.message}`;
    if (scope === "global" || isTrusted) mistakes.push(text);
    else notices.push(text);
  }
  const modelsError = context.modelRegistry.getError();
  if (modelsError) notices.push(`Pi could not use all of models.json: ${modelsError}`);
  // A trust.json with a mistake stops Pi itself wherever it matters.
  if (!isTrusted && (await isDistrusted(context.cwd).catch(() => false)) && (await loadPi()).hasTrustRequiringProjectResources(context.cwd)) {
    notices.push("Pi is set not to trust this folder, so the project's programs are not loaded. Use /trust in Pi's terminal to change that.");
  }
  const inForce = isTrusted ? settings : (await loadPi()).SettingsManager.create(context.cwd, undefined, { projectTrusted: false });
  return { mistakes, notices, tools: isTrusted ? undefined : settings.getProjectSettings().defaultTools, blocksImages: inForce.getBlockImages() };
}

/**
 * Returns the conversation's last model, if Pi cannot use that any more. In RPC mode it says so only on stderr.
 * @param {Context} context
 */
function findLostModel({ sessionManager, modelRegistry }) {
  const last = sessionManager.getBranch().findLast(entry => entry.type === "model_change" || entry.message?.role === "assistant");
  if (!last) return undefined;
  const name = last.message ? `${last.message.provider}/${last.message.model}` : `${last.provider}/${last.modelId}`;
  return modelRegistry.getAvailable().some(({ provider, id }) => `${provider}/${id}` === name) ? undefined : name;
}

/**
 * @param {unknown} selection a value of the setting defaultTools
 * @param {string} tool
 */
function leavesOut(selection, tool) {
  if (!Array.isArray(selection)) return false;
  const last = selection.findLast(entry => entry === `+${tool}` || entry === `-${tool}`);
  if (last) return last === `-${tool}`;
  const replacesDefaults = selection.length === 0 || selection.some(entry => !/^[+-]/.test(entry));
  return replacesDefaults && selectable.has(tool) && !selection.includes(tool);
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
 * @param {Change} change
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
 * @returns {Promise<Change>}
 */
async function preview({ toolName, toolCallId, input }, { cwd, signal }) {
  if (toolName !== "edit" && toolName !== "write") return {};
  const [host, files] = await Promise.all([loadPi(), load("node:fs/promises")]);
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
  const warning = existing && !isShown ? `The ${existing.size} bytes that this replaces are not shown.\n` : "";
  const realPath = await resolveLinks(path);
  return { path, realPath, diff: warning + diff, configuresPi: await configuresPi([path, realPath], cwd) };
}

/**
 * Says where a write would land, even if the file, or what it links to, does not exist yet.
 * @param {string} path
 * @returns {Promise<string>}
 */
async function resolveLinks(path) {
  const [files, paths] = await Promise.all([load("node:fs/promises"), load("node:path")]);
  try {
    return await files.realpath(path);
  } catch (error) {
    const isMissing = ["ENOENT", "ENOTDIR"].includes(/** @type {{code: string}} */ (error).code);
    if (!isMissing || paths.dirname(path) === path) throw error;
  }
  const parent = await resolveLinks(paths.dirname(path));
  const target = await files.readlink(path).catch(() => undefined);
  if (target === undefined) return paths.join(parent, paths.basename(path));
  // Joining them would drop a ".." that follows another link.
  return resolveLinks(paths.isAbsolute(target) ? target : parent + paths.sep + target);
}

/**
 * Says whether a file is among Pi's settings and extensions, the user's or any project's.
 * @param {string[]} names of the one file
 * @param {string} cwd
 */
async function configuresPi(names, cwd) {
  const [host, paths] = await Promise.all([loadPi(), load("node:path")]);
  const folders = [paths.resolve(host.getAgentDir()), paths.join(cwd, ".pi")];
  // People keep these among their dotfiles, and link to them.
  const linked = folders.flatMap(folder => ["", "settings.json", "mcp.json", "models.json", "extensions"].map(name => paths.join(folder, name)));
  const places = [...folders, ...(await Promise.all(linked.map(place => resolveLinks(place).catch(() => place))))];
  const asFolder = (/** @type {string} */ path) => (path + paths.sep).toLowerCase();
  return names.map(asFolder).some(name => name.split(paths.sep).includes(".pi") || places.some(place => name.startsWith(asFolder(place))));
}
