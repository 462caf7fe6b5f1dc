// What the browser keeps for this daemon. A proxy may serve several at one origin, each under its own path.

const path = location.pathname.replace(/\/$/, "");

/**
 * The name of a key, a lock or a channel.
 * @param {string} name
 */
export const own = name => `reeve-${name}${path}`;

/** @type {Map<string, any>} The storage is small, and may refuse a long one. */
const drafts = new Map();

/**
 * What was typed under this name in this tab, and has not been sent.
 * @param {string} name
 * @returns {any}
 */
export const draft = name => (drafts.has(name) ? drafts.get(name) : JSON.parse(sessionStorage.getItem(own(`unsent-${name}`)) ?? "null") ?? undefined);

/** @type {(name: string, value: object | undefined) => void} */
export const keepDraft = (name, value) => {
  const key = own(`unsent-${name}`);
  drafts.set(name, value);
  sessionStorage.removeItem(key);
  try {
    if (value) sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // It then lasts until a reload.
  }
};
