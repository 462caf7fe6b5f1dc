// What a browser that has no token sees.

import { call, explain } from "../api.js";
import { h, patch } from "../dom.js";
import { keepToken } from "../token.js";

/**
 * Trades a code for the token. Returns why not, or "".
 * @param {string} code
 */
export const redeem = code => call("POST", "sign-in", { code }).then(reply => {
  keepToken(reply.token);
  return "";
}, explain);

/** @param {string} failure */
export function signInView(failure) {
  const error = h("p", { class: "error", role: "alert" }, failure);
  const link = h("input", { id: "link", required: true, autocomplete: "off", spellcheck: "false", placeholder: "…/#/?code=…" });

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const failure = await redeem(link.value.trim().replace(/.*code=/, ""));
    if (failure) patch(error, failure);
    else location.reload();
  }

  return h("main", { class: "sign-in" },
    h("img", { src: "assets/icon.svg", alt: "", width: 40, height: 40 }),
    h("h1", {}, "Sign in to Reeve"),
    h("p", {}, "Run this where the daemon runs. It opens a link that signs one browser in."),
    h("pre", {}, "reeve open"),
    h("p", {}, "For a phone, ", h("code", {}, "reeve open --qr"), " shows the link as a QR code."),
    h("form", { onsubmit }, h("label", { for: "link" }, "Or paste the link here"), h("div", {}, link, h("button", { class: "primary" }, "Sign in"))),
    error);
}
