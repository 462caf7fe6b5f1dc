// Makes something once, however often that is tried.

import { call, newKey } from "./api.js";
import { draft, keepDraft } from "./storage.js";

/** @param {string} path */
const nameOf = path => `tried-${path}`;

/**
 * Makes the next try a new one.
 * @param {string} path
 */
export const forgetTry = path => keepDraft(nameOf(path), undefined);

/**
 * The same body has the same idempotency key until it has succeeded, even after a reload.
 * @param {string} path
 * @param {object} [body]
 * @param {{slow?: boolean}} [options]
 */
export async function postOnce(path, body, options) {
  const name = nameOf(path), sent = JSON.stringify(body) ?? "", tried = draft(name);
  const key = tried?.sent === sent ? tried.key : newKey();
  keepDraft(name, { key, sent });
  const reply = await call("POST", `v1/${path}`, body, { ...options, key });
  forgetTry(path);
  return reply;
}
