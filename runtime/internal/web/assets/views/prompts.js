// Sends a prompt once, however often that is tried. Until it is known to have arrived, it is its thread's draft.

import { Problem, call, explain, isProblem, newKey } from "../api.js";
import { Attachments, encode } from "../attachments.js";
import { pathOf } from "../records.js";
import { draft, keepDraft } from "../storage.js";
import { toast } from "./toast.js";

/**
 * @typedef {object} Unsent
 * @property {string} text
 * @property {{key: string, body: {prompt: string, steer: boolean}, attached?: string}} [tried] a call that may have arrived
 */

/** @type {(thread: string) => Unsent} */
export const unsent = thread => draft(thread) ?? { text: "" };

/** @type {(thread: string, text: string) => void} */
export const keepUnsent = (thread, text) => keepDraft(thread, text ? { ...unsent(thread), text } : undefined);

/**
 * Sends a thread's draft with its attachments, and leaves whatever is typed or attached meanwhile. It says so if it fails.
 * @param {string} thread
 * @param {boolean} steer
 */
export async function sendUnsent(thread, steer) {
  const { text, tried } = unsent(thread), attachments = new Attachments(thread), files = attachments.all;
  if (attachments.obstacle) {
    toast(attachments.obstacle);
    return false;
  }
  // A file that is attached again after a reload is known by these.
  const attached = files.map(({ name, size }) => `${name} ${size}`).join("\n");
  const isRepeated = tried?.body.prompt === text && (tried.attached ?? "") === attached;
  const { key, body } = isRepeated ? tried : { key: newKey(), body: { prompt: text, steer } };
  keepDraft(thread, { text, tried: { key, body, attached } });
  try {
    const whole = files.length > 0 ? { ...body, attachments: await encode(files) } : body;
    await call("POST", `v1/${pathOf(thread)}/runs`, whole, { key, slow: files.length > 0 });
  } catch (error) {
    if (isProblem(error, "invalid")) keepDraft(thread, { text: unsent(thread).text }); // the key may be what is refused
    const isRefused = error instanceof Problem && error.code !== "unavailable";
    toast(isRefused ? explain(error) : `${explain(error)} Sending the same text again cannot run it twice.`);
    return false;
  }
  const typed = unsent(thread).text;
  attachments.remove(files);
  keepDraft(thread, undefined);
  keepUnsent(thread, typed.startsWith(text) ? typed.slice(text.length) : typed);
  return true;
}
