// What a browser that has no token sees.

import { Problem, call, explain, isProblem, open, replyMs } from "../api.js";
import { h, patch } from "../dom.js";
import { keepToken } from "../token.js";

/**
 * Trades a code for the token. Returns the error, if that fails.
 * @param {string} code
 * @returns {Promise<unknown>}
 */
export const redeem = code => call("POST", "sign-in", { code }).then(reply => keepToken(reply.token), error => error);

/**
 * Signs in with a token that a person has made, which may have a narrower scope than a link gives. Returns the error, if that fails.
 * @param {string} token
 * @returns {Promise<unknown>}
 */
async function adopt(token) {
  const unknown = new Problem({ code: "unauthorized", detail: "that is neither a sign-in link nor a token that this daemon knows" });
  if (!/^[!-~]+$/.test(token)) return unknown; // no header could carry it
  return open("v1/token", { signal: AbortSignal.timeout(replyMs) }, token)
    .then(() => keepToken(token), error => (isProblem(error, "unauthorized") ? unknown : error));
}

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
    const pasted = link.value.trim(), code = pasted.split("code=")[1];
    const failure = await (code ? redeem(code) : adopt(pasted));
    if (failure) show(failure);
    else location.reload();
  }

  return h("main", { class: "sign-in" },
    h("img", { src: "assets/icon.svg", alt: "", width: 40, height: 40 }),
    h("h1", {}, "Sign in to Reeve"),
    h("p", {}, "Run this where the daemon runs. It opens a link that signs one browser in."),
    command,
    h("p", {}, "For a phone, add ", h("code", {}, "--qr"), ". For the demo, use the command that it printed."),
    h("form", { onsubmit }, h("label", { for: "link" }, "Or paste the link, or a token, here"), h("div", {}, link, h("button", { class: "primary" }, "Sign in"))),
    error);
}
