// The name and the scope of this browser's token. A link learns them before it shows any record.

import { open } from "./api.js";

/** @import { Scope, Token } from "./records.js" */

/** @type {Scope[]} Each includes those before it. */
const scopes = ["read", "answer", "admin"];

/** @type {Token | undefined} Another token means a reload, so this never changes once it is known. */
export let holder;

/** @param {AbortSignal} signal */
export async function learnHolder(signal) {
  holder ??= await (await open("v1/token", { signal })).json();
}

/**
 * Whether to offer what needs a scope. Until that is known nothing is live, and so nothing can be sent.
 * @param {Scope} needed
 */
export const may = needed => !holder || scopes.indexOf(holder.scope) >= scopes.indexOf(needed);

/** @param {string} [name] a token's */
export const isOwnToken = name => holder !== undefined && name === holder.name;

/** @param {string} act what the token cannot do */
export const cannot = act => `This browser’s token has the scope ${holder?.scope}, so it cannot ${act}.`;
