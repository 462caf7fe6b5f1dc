// Makes and updates elements. A string only ever becomes a text node.

import { notePlaces } from "./aim.js";
import { prose } from "./text.js";

/**
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes] a function is a handler, such as onclick; false leaves one out
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const node of nodesOf(children)) element.append(node);
  return element;
}

/** @param {(Child | Child[])[]} children */
const nodesOf = children => children.flat().flatMap(child => (!child ? [] : typeof child === "string" ? new Text(prose(child)) : child));

/**
 * Makes these the children, and moves none that is in its place: moving one would lose its focus.
 * @param {Node} parent
 * @param {Node[]} nodes
 */
export function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.childNodes]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Makes an element's children look like these, and keeps the ones it has where it can, with their
 * focus and selection. They are matched by data-key, or else in order. Of handlers, only onclick is renewed.
 * @param {Node} parent
 * @param {...(Child | Child[])} children
 */
export function patch(parent, ...children) {
  /** @param {Node} node */
  const identity = node => `${node.nodeName} ${node instanceof HTMLElement ? node.dataset.key : ""}`;
  const spare = Map.groupBy([...parent.childNodes].reverse(), identity);
  arrange(parent, nodesOf(children).map(fresh => {
    const old = spare.get(identity(fresh))?.pop();
    if (old) imitate(old, fresh);
    return old ?? fresh;
  }));
}

/** @type {(old: Node, fresh: Node) => void} */
const imitate = (old, fresh) => {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) old.onclick = fresh.onclick;
  patch(old, [...fresh.childNodes]);
};

/**
 * Scrolls an element into sight, and reports whether it had to.
 * @param {Element} element
 */
export function reveal(element) {
  const before = element.getBoundingClientRect().top;
  element.scrollIntoView({ block: "nearest" });
  return Math.abs(element.getBoundingClientRect().top - before) > 1;
}

/** @type {(() => void) | undefined} */
let draw;
let frame = 0;

/** @param {() => void} drawPage */
export function drawWith(drawPage) {
  draw = drawPage;
  redraw();
}

/** Brings the page up to date, once, in the next frame. */
export function redraw() {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    draw?.();
    notePlaces();
  });
}
