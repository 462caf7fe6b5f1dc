// The tokens that may call the daemon. A new one's secret is held only by this view, and goes with it.

import { Problem } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { holder, isOwnToken, may } from "../holder.js";
import { Listing } from "../listing.js";
import { fileToken } from "../records.js";
import { capital } from "../words.js";
import { addingForm, listedRows, removeButton } from "./listed.js";
import { age, field, page, verbatim } from "./parts.js";
import { secretPanel } from "./secret.js";

/**
 * @import { Link } from "../link.js"
 * @import { Scope, Token } from "../records.js"
 */

/** @type {Record<Scope, string>} */
const scopes = {
  read: "Sees everything, and changes nothing",
  answer: "Also answers requests, and stops work",
  admin: "Does everything, and so can run any command",
};

/** @param {string} name */
function whatRevokingDoes(name) {
  if (isOwnToken(name)) return "This browser will be signed out.";
  return name === fileToken ? "The file gets a new token, and whatever has the old one stops working." : "Whatever has it stops working at once.";
}

/** @param {Link} link */
export function tokensView(link) {
  /** @type {Listing<Token>} */
  const tokens = new Listing("v1/tokens");
  /** @type {Map<string, string>} The secrets of those that have just been made, by name. */
  const secrets = new Map();
  const name = h("input", { ...verbatim, name: "name", required: true, placeholder: "phone" });
  const scope = h("select", { name: "scope" }, Object.keys(scopes).map(value => h("option", { value }, capital(value))));
  const help = h("small"), made = h("div", { class: "contents" });

  async function create() {
    try {
      const token = await tokens.add({ name: name.value.trim(), scope: scope.value });
      secrets.set(token.name, token.token ?? "");
    } catch (failure) {
      if (failure instanceof Problem) throw failure;
      throw new Problem({ code: "unavailable", detail: "the daemon did not reply. If the token is listed below, its secret is lost: revoke it, and add it again" });
    }
  }

  /** @param {string} name */
  async function revoke(name) {
    if (!confirm(`Revoke the token ${name}? ${whatRevokingDoes(name)}`)) return;
    await tokens.remove(name);
    hide(name);
  }

  /** @param {string} name */
  function hide(name) {
    secrets.delete(name);
    redraw();
  }

  /** @param {Token} token */
  const row = ({ name, scope, created_at }) => h("li", { "data-key": name },
    h("div", {}, h("p", {}, h("b", {}, name), isOwnToken(name) && h("span", { class: "tag" }, "This browser")),
      h("small", { class: "muted" }, capital(scope), name === fileToken && " · In the data directory, for the command line")),
    created_at && age(created_at), removeButton(link, "Revoke", name, () => revoke(name)));

  const form = addingForm(link, { noun: "token", main: name, content: [h("div", { class: "pair" }, field("Name", name), field("Scope", scope, help))], add: create });
  const list = listedRows(tokens, { noun: "token", text: token => `${token.name} ${token.scope}`, draw: row });

  function update() {
    if (may("admin")) tokens.follow(link);
    else tokens.items = holder && [holder]; // the daemon lists the others only for an admin
    patch(help, scopes[/** @type {Scope} */ (scope.value)]);
    patch(made, [...secrets].reverse().map(([name, secret]) => secretPanel(name, ["This is the token ", h("b", {}, name), "."], secret, () => hide(name))));
    form.update();
    list.update();
  }

  const lead = h("p", { class: "muted" }, "A token lets a script or a browser call the daemon. To sign a browser in with one, paste it into that browser’s sign-in page.");
  return { el: page([h("h1", {}, "Tokens")], h("div", { class: "stack" }, lead, form.el, made, list.el)), update };
}
