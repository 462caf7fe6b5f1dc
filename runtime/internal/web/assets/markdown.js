// Shows Markdown. The daemon parses it, and the elements are made here from a fixed list.

import { call } from "./api.js";
import { limits } from "./daemon-rules.js";
import { h, patch, redraw } from "./dom.js";
import { bytesIn } from "./records.js";
import { exact } from "./text.js";

/**
 * @typedef {{tag?: string, text?: string, href?: string, start?: number, align?: string, checked?: boolean, children?: Parsed[]}} Parsed
 * @typedef {{blocks: Parsed[], last_block_line: number}} Document
 */

/** The pause after a call, in which more text gathers, and after one that failed. */
const pauseMs = 100, failedPauseMs = 2000;

const tags = new Set("p span pre code em strong del h1 h2 h3 h4 h5 h6 hr blockquote ul ol li table tr th td".split(" "));

/** @type {(parsed: Parsed, isExact: boolean) => HTMLElement | (HTMLElement | string)[]} */
const build = ({ tag, text = "", href = "", start, align, checked, children = [] }, isExact) => {
  const own = isExact ? exact(text) : [text];
  if (!tag) return own;
  const content = [...own, ...children.flatMap(child => build(child, isExact))];
  if (tag === "a" && /^(https?|mailto):/.test(href)) return outsideLink(href, isExact && children.length > 0 ? [...content, ` (${href})`] : content);
  if (tag === "checkbox") return h("input", { type: "checkbox", disabled: true, checked, "aria-label": checked ? "Done" : "Not done" });
  if (!tags.has(tag)) return h("p", { class: "plain" }, content);
  const element = h(/** @type {"p"} */ (tag), { start, "data-align": align }, content);
  if (start !== undefined) element.dataset.digits = String(String(start + children.length - 1).length);
  return element;
};

/** @type {(href: string, content: import("./dom.js").Child[]) => HTMLElement} */
export const outsideLink = (href, content) => h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, content);

/** @type {Set<Markdown>} Those whose text is ahead of what they show. */
const behind = new Set();
let working = false;

/** One call is under way at a time, for all that is behind, however fast the text comes. */
async function catchUp() {
  if (working) return;
  working = true;
  await Promise.resolve(); // the rest of this frame's texts join the first call
  while (behind.size > 0) {
    const jobs = [];
    let room = limits.markdownBatchBytes;
    for (const markdown of [...behind].reverse().slice(0, limits.markdownBatchTexts)) {
      const job = markdown.job();
      room -= bytesIn(job.text);
      if (room < 0) break;
      behind.delete(markdown);
      if (markdown.el.isConnected) jobs.push(job);
    }
    const reply = await call("POST", "v1/markdown", { texts: jobs.map(job => job.text) }).catch(() => undefined);
    jobs.forEach((job, i) => job.finish(reply?.items[i]));
    redraw(); // what is beneath them has moved
    await new Promise(resolve => setTimeout(resolve, reply ? pauseMs : failedPauseMs));
  }
  working = false;
}

export class Markdown {
  el = h("div", { class: "markdown" });
  #text = "";
  #growing = false;
  /** The start of a growing text whose blocks will not change, and so is not sent again. */
  #settled = { length: 0, blocks: /** @type {Parsed[]} */ ([]) };
  #isExact;
  #onParsed;

  /** @param {{isExact?: boolean, onParsed?: () => void}} [options] what is exact spells out invisible characters, and links' addresses */
  constructor({ isExact = false, onParsed } = {}) {
    this.#isExact = isExact;
    this.#onParsed = onParsed;
  }

  /**
   * @param {string} text which starts with the one before
   * @param {boolean} growing
   */
  show(text, growing) {
    if (text === this.#text && growing === this.#growing) return;
    this.#text = text;
    this.#growing = growing;
    if (bytesIn(text) > limits.markdownBytes) {
      behind.delete(this);
      this.#showPlain();
      return;
    }
    if (!this.el.firstChild) this.#showPlain("plain unparsed");
    behind.add(this);
    void catchUp();
  }

  #showPlain(style = "plain") {
    patch(this.el, h("p", { class: style }, this.#isExact ? exact(this.#text) : this.#text));
  }

  /** What to have parsed, and what to do with the result, or without one. */
  job() {
    // The finished text is parsed whole, since a link's definition may come after its use.
    const settled = this.#growing ? this.#settled : { length: 0, blocks: [] }, text = this.#text.slice(settled.length);
    const finish = (/** @type {Document | undefined} */ parsed) => {
      if (!parsed || bytesIn(this.#text) > limits.markdownBytes) return this.#showPlain();
      const blocks = [...settled.blocks, ...parsed.blocks];
      if (parsed.last_block_line > 0) {
        this.#settled = { length: settled.length + text.split("\n", parsed.last_block_line).join("\n").length + 1, blocks: blocks.slice(0, -1) };
      }
      patch(this.el, blocks.flatMap(block => build(block, this.#isExact)));
      this.#onParsed?.();
    };
    return { text, finish };
  }
}
