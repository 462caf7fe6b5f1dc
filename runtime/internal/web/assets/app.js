// Puts the page together: the links, the view that the address names, and what is around it.

import { path, query } from "./address.js";
import { guardClicks } from "./aim.js";
import { drawAttention } from "./attention.js";
import { drawWith, h, redraw } from "./dom.js";
import { Link } from "./link.js";
import { followProviders } from "./providers.js";
import { followStore } from "./store.js";
import { shareConnections } from "./tabs.js";
import { updateDialog } from "./views/action-dialog.js";
import { refuseStrayDrops } from "./views/attach.js";
import { changesView } from "./views/changes.js";
import { connectionBanner } from "./views/connection.js";
import { importView } from "./views/import.js";
import { inboxView, requestView } from "./views/inbox.js";
import { keysDialog } from "./views/keys.js";
import { newThreadView } from "./views/new-thread.js";
import { rulesView } from "./views/rules.js";
import { searchView } from "./views/search.js";
import { sidebar } from "./views/sidebar.js";
import { storeView } from "./views/store.js";
import { threadView } from "./views/thread.js";
import { threadsView } from "./views/threads.js";
import { hint, toasts } from "./views/toast.js";
import { tokensView } from "./views/tokens.js";
import { treeView } from "./views/tree.js";
import { usageView } from "./views/usage.js";
import { workersView } from "./views/workers.js";
import { worktreesView } from "./views/worktrees.js";
import { followWorkers } from "./workers.js";

/** How often ages are brought up to date. */
const tickMs = 1000;

export function start() {
  const all = new Link("", () => {
    attend();
    redraw();
  });
  const attend = drawAttention(all);
  /** @type {Link | undefined} The open thread's, which has its items. */
  let family;
  let mayStream = false;

  function connect() {
    all.follow(mayStream);
    family?.follow(mayStream && !document.hidden);
  }

  function route() {
    const [, name = "", id = "", part = "", run = ""] = path().split("/");
    family?.follow(false);
    family = name === "threads" && id ? new Link(id.replace(/^(thr_)?/, "thr_"), redraw) : undefined;
    connect();
    main.dataset.view = family ? "thread" : name;
    if (family && part === "changes") return changesView(family, run && run.replace(/^(run_)?/, "run_"));
    if (family) return threadView(family, all, query().get("at") ?? "");
    if (name === "requests" && id) return requestView(all, id.replace(/^(req_)?/, "req_"));
    if (name === "threads") return threadsView(all);
    if (name === "search") return searchView();
    if (name === "usage") return usageView(all);
    if (name === "import") return importView(all);
    if (name === "tree") return treeView(all);
    if (name === "worktrees") return worktreesView(all);
    if (name === "store") return storeView(all);
    if (name === "workers") return workersView(all);
    if (name === "rules") return rulesView(all);
    if (name === "tokens") return tokensView(all);
    return name === "new" ? newThreadView(all) : inboxView(all);
  }

  /** Puts a thread's id in place of its name in the address, and reports whether there was one. */
  function replaceName() {
    if (!family?.loaded || family.records.threads.has(family.thread)) return false;
    const named = [...family.records.threads.values()].find(thread => `thr_${thread.name}` === family?.thread);
    if (named) location.replace(location.hash.replace(/^#\/threads\/[^/?]+/, `#/threads/${named.id}`));
    return Boolean(named);
  }

  const main = h("main", { tabindex: -1 }), keys = keysDialog();
  const around = [sidebar(all, () => keys.showModal()), connectionBanner(() => (family ? [all, family] : [all]))];
  const skip = h("button", { class: "skip", onclick: () => main.focus() }, "Skip to the content");
  let view = route();
  main.append(view.el);
  document.body.replaceChildren(skip, h("div", { class: "shell" }, around.map(part => part.el), main), toasts, keys);

  addEventListener("hashchange", () => {
    view = route();
    main.replaceChildren(view.el);
    /** @type {HTMLElement} */ (main.querySelector("[autofocus]") ?? main).focus();
    redraw();
  });
  guardClicks(() => hint("That had only just come under the pointer, so the click was ignored."));
  refuseStrayDrops();
  shareConnections(allowed => {
    mayStream = allowed;
    connect();
  });
  drawWith(() => {
    followWorkers(all);
    followStore(all);
    if (replaceName()) return;
    for (const part of [view, ...around]) part.update();
    updateDialog();
    followProviders(all);
  });
  setInterval(redraw, tickMs);
}
