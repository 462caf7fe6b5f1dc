// Says briefly why a command failed, or why a key or a click did nothing.

import { h } from "../dom.js";

const errorMs = 6000, hintMs = 3000;
let timer = 0;

export const toasts = h("div", { class: "toasts", role: "alert" });

/** @type {(line: HTMLElement, ms: number) => void} It replaces the one before. */
const show = (line, ms) => {
  toasts.replaceChildren(line);
  clearTimeout(timer);
  timer = setTimeout(() => toasts.replaceChildren(), ms);
};

/** @param {string} text */
export const toast = text => show(h("p", { class: "error" }, text), errorMs);

/** @param {string} text */
export const hint = text => show(h("p", {}, text), hintMs);

// A hint is about the last click or key, and goes with the next.
for (const event of ["click", "keydown"]) document.addEventListener(event, () => toasts.querySelector("p:not(.error)")?.remove(), true);
