// The text of a stream's items. A record has only its start; the stream has all that is added
// while the page listens; and what lies between the two is fetched.

import { readText } from "./api.js";
import { bytesIn } from "./records.js";

/**
 * @import { Item, Piece } from "./records.js"
 * @typedef {{text: string, bytes: number}} Known
 */

/** How much of one item's text is held. */
export const maxTextBytes = 1 << 20;

export class Texts {
  /** @type {Map<string, Known>} */
  #known = new Map();
  /** @type {Map<string, Piece[]>} What has come for each item since its fetch began. */
  #meanwhile = new Map();

  /**
   * As much of an item's text as has arrived.
   * @param {Item} item
   */
  of(item) {
    return this.#known.get(item.id) ?? { text: item.text ?? "", bytes: bytesIn(item.text) };
  }

  /** @type {(id: string, text: string) => void} Takes the start of an item's text. */
  begin = (id, text) => {
    if (text.length > (this.#known.get(id)?.text.length ?? 0)) this.#known.set(id, { text, bytes: bytesIn(text) });
  };

  /** @param {Piece} piece */
  append(piece) {
    const { text, bytes } = this.#known.get(piece.item) ?? { text: "", bytes: 0 }, size = piece.offset + bytesIn(piece.text);
    if (size > maxTextBytes) return;
    if (piece.offset === bytes) this.#known.set(piece.item, { text: text + piece.text, bytes: size });
    else this.#meanwhile.get(piece.item)?.push(piece);
  }

  /** @param {string} id */
  isFetching(id) {
    return this.#meanwhile.has(id);
  }

  /** @param {string} id */
  async fetch(id) {
    /** @type {Piece[]} */
    const pieces = [];
    this.#meanwhile.set(id, pieces);
    const text = await readText(`v1/items/${id}/content`, maxTextBytes).finally(() => this.#meanwhile.delete(id));
    this.begin(id, text);
    for (const piece of pieces) this.append(piece);
  }

  /** @param {string} id */
  forget(id) {
    this.#known.delete(id);
  }
}
