// The files that are to go with a prompt. The browser's storage is too small for their contents, which
// therefore last only until a reload. Their names are a draft, so that none is then left out unnoticed.

import { newKey } from "./api.js";
import { limits } from "./daemon-rules.js";
import { draft, keepDraft } from "./storage.js";
import { size } from "./words.js";

/** @typedef {{id: string, name: string, size: number, type: string}} Pending */

/** @type {Map<string, Blob | undefined>} By id. One that is being read has no value. */
const contents = new Map();

/** @type {(content: Blob) => Promise<string>} */
const base64 = content => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
  reader.onerror = () => reject(reader.error);
  reader.readAsDataURL(content);
});

/** @param {Pending} file */
export const contentOf = file => contents.get(file.id);

/** @param {Pending} file */
export const isLost = file => !contents.has(file.id);

/**
 * Gives files as the daemon takes them.
 * @param {Pending[]} files which have their contents
 */
export const encode = files => Promise.all(files.map(async file => ({ name: file.name, data: await base64(contentOf(file) ?? new Blob()) })));

export class Attachments {
  #name;

  /** @param {string} owner the name of their prompt's draft */
  constructor(owner) {
    this.#name = `attached-${owner}`;
  }

  /** @returns {Pending[]} */
  get all() {
    return draft(this.#name) ?? [];
  }

  /** Why they cannot be sent now, or "". */
  get obstacle() {
    const missing = this.all.find(file => !contentOf(file));
    if (!missing) return "";
    return isLost(missing) ? `Attach ${missing.name} again, or remove it: a reload does not keep a file.` : `${missing.name} is still being read.`;
  }

  /** @param {Pending[]} files */
  #keep(files) {
    keepDraft(this.#name, files.length > 0 ? files : undefined);
  }

  /**
   * Copies a file, since the one on the disk may change or go. Returns why it was not added, or "".
   * @param {File} file
   */
  async add(file) {
    const others = this.all.filter(other => !isLost(other) || other.name !== file.name);
    if (file.size === 0) return `${file.name} is empty, or is a folder.`;
    if (others.length >= limits.attachments) return `${file.name} was not attached: a prompt takes ${limits.attachments} files.`;
    if (others.reduce((sum, other) => sum + other.size, file.size) > limits.attachedBytes) return `${file.name} was not attached: a prompt takes ${size(limits.attachedBytes)} of files.`;
    const pending = { id: newKey(), name: file.name, size: file.size, type: file.type };
    contents.set(pending.id, undefined);
    this.#keep([...others, pending]);
    try {
      const copy = new Blob([await file.arrayBuffer()]);
      if (!isLost(pending)) contents.set(pending.id, copy);
      return "";
    } catch {
      this.remove([pending]);
      return `${file.name} could not be read.`;
    }
  }

  /** @param {Pending[]} files */
  remove(files) {
    for (const { id } of files) contents.delete(id);
    this.#keep(this.all.filter(({ id }) => !files.some(file => file.id === id)));
  }

  /** @param {Attachments} other */
  moveTo(other) {
    other.#keep([...other.all, ...this.all]);
    this.#keep([]);
  }
}
