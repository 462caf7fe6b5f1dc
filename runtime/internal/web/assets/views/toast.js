// Says briefly why a command failed.

import { h } from "../dom.js";

const shownMs = 6000;
let timer = 0;

export const toasts = h("div", { class: "toasts", role: "alert" });

/** @param {string} text replaces the one before */
export function toast(text) {
  toasts.replaceChildren(h("p", {}, text));
  clearTimeout(timer);
  timer = setTimeout(() => toasts.replaceChildren(), shownMs);
}
