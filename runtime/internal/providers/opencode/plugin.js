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

// OpenCode's models, by the names that ACP has for them.
async function modelsOf(client) {
  const { data } = await client.config.providers({ throwOnError: true });
  return new Map(data.providers.flatMap(({ id, models }) => Object.values(models).map((model) => [`${id}/${model.id}`, model])));
}

// ACP lists models only for a conversation, which nobody wants afterwards, and efforts only for one model.
async function answerInquiry(client, session) {
  const efforts = {};
  try {
    await client.session.delete({ path: { id: session } });
    for (const [name, model] of await modelsOf(client)) efforts[name] = Object.keys(model.variants ?? {});
  } finally {
    notify("inquired", { efforts });
  }
}

// OpenCode would give the model an error in place of a file that it cannot read, and go on.
async function checkAttachments(client, { sessionID, model }, parts) {
  const kindOf = ({ mime }) => (mime.startsWith("image/") ? "image" : mime === "application/pdf" ? "pdf" : undefined);
  const files = parts.filter((part) => part.type === "file" && kindOf(part));
  if (files.length === 0) return;
  const name = `${model.providerID}/${model.modelID}`;
  const reads = (await modelsOf(client)).get(name)?.capabilities.input;
  const unread = files.find((file) => !reads?.[kindOf(file)]);
  if (!unread) return;
  const error = `OpenCode's model ${name} takes no ${unread.mime}, so the prompt was not sent: choose another model`;
  notify("refused", { sessionId: sessionID, error });
  throw new Error(error);
}

// When a server that has refused a call says to try again, if it does.
function retryTime(headers = {}) {
  const after = headers["retry-after"];
  const wait = Number(headers["retry-after-ms"] ?? after * 1000);
  return new Date(Number.isNaN(wait) ? after : Date.now() + wait).toJSON();
}

async function server({ client }, options) {
  refuse(options.refuse);
  let settings = {};
  let agent;
  let summary; // the id of the latest message that compacts a conversation
  const inputs = new Map();

  const onEvent = {
    "session.created"({ info }) {
      if (options.isInquiry) answerInquiry(client, info.id).catch(() => {});
    },
    "session.status"({ sessionID, status }) {
      if (status.type === "retry") notify("retrying", { sessionId: sessionID, error: status.message, retryAt: new Date(status.next) });
    },
    "session.compacted"({ sessionID }) {
      notify("compacted", { sessionId: sessionID });
    },
    "message.part.updated"({ part }) {
      if (part.type !== "step-finish") return;
      const { input, output, reasoning, cache } = part.tokens;
      const usage = {
        inputTokens: input + cache.read + cache.write,
        cachedReadTokens: cache.read,
        outputTokens: output + reasoning,
      };
      notify("used", { sessionId: part.sessionID, usage, cost: part.cost, isSummary: part.messageID === summary });
    },
    "message.updated"({ info }) {
      if (info.role !== "assistant") return;
      agent = info.agent;
      if (info.summary) summary = info.id;
      if (info.error?.name === "MessageAbortedError" || !(info.finish || info.error)) return;
      const { message = info.error?.name, statusCode, responseHeaders } = info.error?.data ?? {};
      notify("replied", { sessionId: info.sessionID, finish: info.finish, error: message, status: statusCode, retryAt: retryTime(responseHeaders) });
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
    async "chat.message"(_, { message, parts }) {
      // Not sooner: OpenCode loads its plugins twice as it starts, and waits for npm each time.
      for (const name of options.unset) delete process.env[name];
      await checkAttachments(client, message, parts);
    },
    async event({ event }) {
      onEvent[event.type]?.(event.properties);
    },
    // Subagents are off, so a command such as /review runs in the conversation. One for an agent of its own would lose that agent's limits.
    async "command.execute.before"({ command }, { parts }) {
      if (parts[0]?.type === "subtask" && !settings.command?.[command]?.agent) parts[0] = { type: "text", text: parts[0].prompt };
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
