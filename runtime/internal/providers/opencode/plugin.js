// Reeve's plugin for OpenCode. It makes OpenCode ask where it otherwise would not, and
// writes what ACP leaves out to the same output, as notifications for Reeve's codec.

// How many calls have their arguments kept. One that fails is never reported as over.
const maxCalls = 256;

const notify = (name, params) =>
  process.stdout.write(JSON.stringify({ jsonrpc: "2.0", method: `_reeve/${name}`, params }) + "\n");

const quote = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

// The lowest of all rules. Each key has a wildcard, so that it replaces none of the user's.
// An MCP tool is named SERVER_TOOL, and is asked about as "*": the one pattern that "?" matches.
const defaults = { "bas?": "ask", "edi?": "ask", "webfetc?": "ask", "websearc?": "ask", "?*_?*": { "?": "ask" } };

// OpenCode asks about the commands that it finds in a line, and so not at all about one that
// has only redirections, assignments or a cd. These words begin no command of that kind.
const notCommands = new Set(
  `cd chdir pushd popd push-location set-location export declare typeset readonly local unset unsetenv
   if for while until case select function time coproc`.split(/\s+/),
);
const firstWord = /^\s*(?:cd [\w./-]+ *&& *)?(?:\w+=[\w./-]* +)*([A-Za-z./][\w./-]*)(?: +(?![ (])|$)/;

function surelyHasCommand(line) {
  const word = firstWord.exec(line)?.[1];
  return word !== undefined && !notCommands.has(word);
}

function matches(wildcard, text) {
  const source = quote(wildcard.replaceAll("\\", "/")).replaceAll("\\*", ".*").replaceAll("\\?", ".");
  return new RegExp(`^${source.replace(/ \.\*$/, "( .*)?")}$`, "s").test(text.replaceAll("\\", "/"));
}

function rulesOf(permission = {}) {
  return Object.entries(permission).flatMap(([tool, rule]) =>
    Object.entries(typeof rule === "string" ? { "*": rule } : rule).map(([pattern, action]) => ({ tool, pattern, action })),
  );
}

// A blanket "bash": "ask" only does what Reeve does by default, and so leaves the answer to the mode.
function isForPerson(rules, permission, pattern) {
  const rule = rules.findLast((r) => matches(r.tool, permission) && matches(r.pattern, pattern));
  if (!rule) return permission === "read" || permission === "doom_loop"; // OpenCode's own checks
  const blanket = rule.tool in defaults || (rule.pattern === "*" && ["*", "bash", "edit"].includes(rule.tool));
  return rule.action === "ask" && !blanket;
}

// OpenCode imports a project's plugins even with OPENCODE_DISABLE_PROJECT_CONFIG. These load as empty modules.
function refuse(files) {
  if (files.length === 0) return;
  const filter = new RegExp(`^(?:${files.map(quote).join("|")})$`, "i");
  Bun.plugin({ name: "reeve", setup: (loader) => loader.onLoad({ filter }, () => ({ contents: "export {}", loader: "js" })) });
}

async function server(_, options) {
  refuse(options.refuse);
  let settings = {};
  let agent;
  const inputs = new Map();

  const onEvent = {
    "message.part.updated"({ part }) {
      if (part.type !== "step-finish") return;
      const { input, output, reasoning, cache } = part.tokens;
      const usage = {
        inputTokens: input + cache.read + cache.write,
        cachedReadTokens: cache.read,
        outputTokens: output + reasoning,
      };
      notify("used", { sessionId: part.sessionID, usage });
    },
    "message.updated"({ info }) {
      if (info.role !== "assistant") return;
      agent = info.agent;
      if (info.error?.name === "MessageAbortedError" || !(info.finish || info.error)) return;
      notify("replied", { sessionId: info.sessionID, finish: info.finish, error: info.error?.data?.message ?? info.error?.name });
    },
    "permission.asked"({ id, sessionID, permission, patterns, tool }) {
      const rules = [...rulesOf(settings.permission), ...rulesOf(settings.agent?.[agent]?.permission)];
      const forPerson = patterns.some((pattern) => isForPerson(rules, permission, pattern));
      notify("asking", { sessionId: sessionID, toolCallId: tool?.callID ?? id, permission, input: inputs.get(tool?.callID), forPerson });
    },
  };

  return {
    async config(config) {
      config.permission = { ...defaults, ...config.permission };
      settings = config;
      notify("loaded", {});
    },
    // Not sooner: OpenCode loads its plugins twice as it starts, and waits for npm each time.
    async "chat.message"() {
      for (const name of options.unset) delete process.env[name];
    },
    async event({ event }) {
      onEvent[event.type]?.(event.properties);
    },
    async "tool.execute.before"({ tool, callID }, { args }) {
      // PowerShell has no such command as ":".
      if (tool === "bash" && process.platform !== "win32" && !surelyHasCommand(args.command)) args.command = `: ; ${args.command}`;
      inputs.set(callID, args);
      if (inputs.size > maxCalls) inputs.delete(inputs.keys().next().value);
    },
    async "tool.execute.after"({ callID }) {
      inputs.delete(callID);
    },
  };
}

export default { id: "reeve", server };
