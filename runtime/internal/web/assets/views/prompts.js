// Sends a prompt once, however often that is tried. Until it is known to have arrived, it is its thread's draft.

import { call, explain, newKey } from "../api.js";
import { pathOf } from "../records.js";
import { draft, keepDraft } from "../storage.js";
import { toast } from "./toast.js";

/**
 * @typedef {object} Unsent
 * @property {string} text
 * @property {{key: string, body: {prompt: string, steer: boolean}}} [tried] a call that may have arrived
 */

/** @type {(thread: string) => Unsent} */
export const unsent = thread => draft(thread) ?? { text: "" };

/** @type {(thread: string, text: string) => void} */
export const keepUnsent = (thread, text) => keepDraft(thread, text ? { ...unsent(thread), text } : undefined);

/**
 * Sends a thread's draft, and leaves in that whatever is typed meanwhile. It says so if it fails.
 * @param {string} thread
 * @param {boolean} steer
 */
export async function sendUnsent(thread, steer) {
  const { text, tried } = unsent(thread);
  const { key, body } = tried?.body.prompt === text ? tried : { key: newKey(), body: { prompt: text, steer } };
  keepDraft(thread, { text, tried: { key, body } });
  try {
    await call("POST", `v1/${pathOf(thread)}/runs`, body, { key });
  } catch (error) {
    toast(`${explain(error)} Sending the same text again cannot run it twice.`);
    return false;
  }
  const typed = unsent(thread).text;
  keepDraft(thread, undefined);
  keepUnsent(thread, typed.startsWith(text) ? typed.slice(text.length) : typed);
  return true;
}
