// Calls to the daemon. Addresses are relative, so a reverse proxy may serve it under a path.

import { forgetToken, token } from "./token.js";

/** How long a call may wait for its reply to begin, and then to end. */
export const replyMs = 20_000, bodyMs = 120_000;
/** The same for one that waits for git, a provider, a search or an upload. */
const slowReplyMs = 600_000;

/** A refusal by the daemon, which changed nothing. */
export class Problem extends Error {
  /** @param {{code: string, detail: string, remedy?: string, files?: string[], resolvable?: boolean}} problem */
  constructor({ code, detail, remedy, files, resolvable }) {
    super(detail);
    this.code = code;
    this.remedy = remedy;
    this.files = files;
    this.resolvable = resolvable ?? false;
  }
}

/** @type {(error: unknown, code: string) => boolean} */
export const isProblem = (error, code) => error instanceof Problem && error.code === code;

/** @param {unknown} error */
export const explain = error =>
  error instanceof Problem ? error.message[0].toUpperCase() + error.message.slice(1) + "." : "The daemon did not reply.";

/**
 * Sends a request, and returns its reply unless that is a refusal.
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} init
 * @param {string | null} [sent] a token to try in place of this browser's
 */
export async function open(path, init, sent = token()) {
  const reply = await fetch(path, { ...init, cache: "no-store", headers: { ...init.headers, Authorization: `Bearer ${sent}` } });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => undefined); // a proxy's own errors are not JSON
  if (!problem?.code) throw new Error(`HTTP ${reply.status}`);
  if (problem.code === "unauthorized" && path.startsWith("v1/") && sent === token()) forgetToken();
  throw new Problem(problem);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @param {{key?: string, slow?: boolean, signal?: AbortSignal}} [options] a key makes it safe to repeat
 * @returns {Promise<any>}
 */
export async function call(method, path, body, { key, slow, signal } = {}) {
  const headers = { "Content-Type": "application/json", ...(key && { "Idempotency-Key": key }) };
  const attempt = new AbortController();
  const ended = signal ? AbortSignal.any([signal, attempt.signal]) : attempt.signal;
  let alarm = setTimeout(() => attempt.abort(), slow ? slowReplyMs : replyMs);
  try {
    const reply = await open(path, { method, headers, body: JSON.stringify(body), signal: ended });
    clearTimeout(alarm);
    alarm = setTimeout(() => attempt.abort(), bodyMs);
    return parseJSON((await reply.text()) || "null");
  } finally {
    clearTimeout(alarm);
  }
}

/**
 * Reads a text, up to a limit.
 * @param {string} path
 * @param {number} maxBytes
 */
export async function readText(path, maxBytes) {
  const reply = await open(path, { signal: AbortSignal.timeout(bodyMs) });
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let text = "", room = maxBytes;
  for await (const chunk of chunksOf(reply)) {
    text += decoder.decode(chunk.subarray(0, room), { stream: true });
    room -= chunk.length;
    if (room <= 0) break;
  }
  return text;
}

/**
 * Safari cannot iterate over a body by itself.
 * @param {Response} reply
 */
export async function* chunksOf(reply) {
  const reader = /** @type {ReadableStream<Uint8Array>} */ (reply.body).getReader();
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
  } finally {
    reader.cancel().catch(() => {}); // it may have failed already
  }
}

/**
 * Keeps the digits of an integer that a float would round, where the browser can: it may be part of what is approved.
 * @param {string} text
 */
export function parseJSON(text) {
  const { rawJSON } = /** @type {{rawJSON?: (source: string) => unknown}} */ (JSON);
  if (!rawJSON || !/[:,[]-?\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, /** @type {{source: string}=} */ context = undefined) =>
    context && Number.isInteger(value) && !Number.isSafeInteger(value) ? rawJSON(context.source) : value);
}

/** An idempotency key. It is kept with its draft until the call has had a reply. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
