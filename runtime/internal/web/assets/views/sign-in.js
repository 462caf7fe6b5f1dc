// What a browser that has no token sees.

import { Problem, call, explain } from "../api.js";
import { h, patch } from "../dom.js";
import { keepToken } from "../token.js";

/**
 * Trades a code for the token. Returns the error, if that fails.
 * @param {string} code
 * @returns {Promise<unknown>}
 */
export const redeem = code => call("POST", "sign-in", { code }).then(reply => keepToken(reply.token), error => error);

/** @param {unknown} failure */
export function signInView(failure) {
  const error = h("p", { class: "error", role: "alert" }), command = h("pre", {}, "reeve open");

  /** @param {unknown} failure */
  function show(failure) {
    patch(error, explain(failure));
    if (failure instanceof Problem && failure.remedy) patch(command, failure.remedy);
  }
  if (failure) show(failure);

  const link = h("input", { id: "link", required: true, autocomplete: "off", spellcheck: "false", placeholder: "…/#/?code=…" });

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const failure = await redeem(link.value.trim().replace(/.*code=/, ""));
    if (failure) show(failure);
    else location.reload();
  }

  return h("main", { class: "sign-in" },
    h("img", { src: "assets/icon.svg", alt: "", width: 40, height: 40 }),
    h("h1", {}, "Sign in to Reeve"),
    h("p", {}, "Run this where the daemon runs. It opens a link that signs one browser in."),
    command,
    h("p", {}, "For a phone, add ", h("code", {}, "--qr"), ". For the demo, use the command that it printed."),
    h("form", { onsubmit }, h("label", { for: "link" }, "Or paste the link here"), h("div", {}, link, h("button", { class: "primary" }, "Sign in"))),
    error);
}
