// The navigation: a column beside the view, or on a phone, a row of tabs below it.

import { path } from "../address.js";
import { call } from "../api.js";
import { canNotify, notifies, toggleNotifications } from "../attention.js";
import { h, patch, redraw } from "../dom.js";
import { holder, may } from "../holder.js";
import { icon } from "../icons.js";
import { fileToken, isPending, isUnfinished, markOf, shelfOf } from "../records.js";
import { forgetToken } from "../token.js";
import { count } from "../words.js";
import { hasWorkers } from "../workers.js";
import { connectionStatus } from "./connection.js";
import { badge, dot, linkTo, threadLabel, unreadMark, unseen } from "./parts.js";
import { storeWarning } from "./store.js";
import { inFamilies } from "./threads.js";
import { toast } from "./toast.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Link } from "../link.js"
 */

/** The view of threads has the rest. */
const maxThreads = 50;

/** @param {string} href */
const current = href => path() === href && "page";

/** @type {(name: string, label: string, onclick: () => unknown, pressed?: boolean) => HTMLElement} */
const tool = (name, label, onclick, pressed) =>
  h("button", { class: `quiet square ${name}`, title: label, "aria-label": label, "aria-pressed": pressed?.toString(), onclick }, icon(name));

/** @type {(view: string, name: string, label: string) => HTMLElement} */
const toolLink = (view, name, label) =>
  h("a", { class: `button quiet square ${view}`, "data-key": view, href: `#/${view}`, title: label, "aria-label": label, "aria-current": current(`#/${view}`) }, icon(name));

async function askToNotify() {
  if (!await toggleNotifications()) toast("This browser does not allow notifications from the page.");
  redraw();
}

async function signOut() {
  const revoked = holder && holder.name !== fileToken ? `Its token, ${holder.name}, is revoked. ` : "";
  if (!confirm(`Sign this browser out? ${revoked}What you have typed here and not sent is dropped.`)) return;
  sessionStorage.clear();
  await call("DELETE", "v1/token").catch(() => {}); // it is forgotten even so, and the token file's cannot be revoked
  forgetToken();
}

/**
 * @param {Link} link
 * @param {() => void} showKeys
 */
export function sidebar(link, showKeys) {
  const el = h("nav", { class: "sidebar", "aria-label": "Reeve" });

  /** @type {(href: string, name: string, label: string | Child[], pending?: number) => HTMLElement} */
  const place = (href, name, label, pending = 0) => h("a", { href, "aria-current": current(href) }, icon(name), h("span", {}, label), badge(pending));

  function update() {
    const pending = [...link.records.requests.values()].filter(isPending).length;
    const threads = inFamilies([...link.records.threads.values()].filter(thread =>
      current(linkTo(thread.id)) || shelfOf(thread) === "active" && (!thread.parent || isUnfinished(thread))));
    patch(el,
      h("div", { class: "brand" }, h("img", { src: "assets/icon.svg", alt: "", width: 22, height: 22 }), h("b", {}, "Reeve"), connectionStatus(link)),
      h("div", { class: "places" },
        place("#/", "inbox", "Inbox", pending), place("#/threads", "thread", "Threads"), place("#/search", "search", "Search"),
        place("#/tree", "tree", "Tree"), place("#/usage", "usage", "Usage"), place("#/rules", "rules", "Rules"),
        may("admin") && place("#/new", "plus", ["New", h("span", { class: "wide" }, " thread")])),
      h("div", { class: "recent" }, threads.length > 0 && h("h2", {}, "Active"), threads.slice(0, maxThreads).map(({ thread, depth }) =>
        h("a", { href: linkTo(thread.id), "data-key": thread.id, "data-depth": depth, "aria-current": current(linkTo(thread.id)) },
          dot(markOf(thread)), h("span", { class: "clip" }, threadLabel(thread)), unseen(markOf(thread)), unreadMark(thread), badge(thread.pending_requests)))),
      storeWarning(),
      h("div", { class: "tools" },
        canNotify && tool("bell", "Notifications", askToNotify, notifies()),
        tool("keyboard", "Keyboard shortcuts", showKeys),
        (hasWorkers() || current("#/workers")) && toolLink("workers", "worker", "Workers"),
        toolLink("tokens", "key", "Tokens"),
        tool("leave", "Sign out", signOut)),
      h("p", { class: "unseen", "aria-live": "polite" }, link.loaded && count(pending, "pending request")));
  }
  return { el, update };
}
