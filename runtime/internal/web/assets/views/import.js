// Makes a thread of a conversation that a provider already has. Listing those may start providers, so it waits until a person asks.

import { call, explain } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { cannot, may } from "../holder.js";
import { icon } from "../icons.js";
import { postOnce } from "../once.js";
import { has, providersOn } from "../providers.js";
import { draft, keepDraft } from "../storage.js";
import { date } from "../words.js";
import { localWorker } from "../workers.js";
import { focusOnArrival } from "./composer.js";
import { directoryField } from "./directory.js";
import { listedRows } from "./listed.js";
import { field, isTouch, linkTo, page } from "./parts.js";
import { showOptions, workerFields } from "./placement.js";
import { toast } from "./toast.js";

/** @import { Conversation } from "../records.js" */

const draftName = "import";

/** @param {import("../link.js").Link} link */
export function importView(link) {
  const cwd = directoryField(draft(draftName)?.cwd ?? ""), place = workerFields(draft(draftName) ?? {}, { byName: true });
  const provider = h("select", { name: "provider" });
  const submit = h("button", { class: "primary" }), errors = h("div", { class: "contents" }), limited = h("p", { class: "muted" });
  const form = h("form", { class: "form adding", onsubmit, oninput: keep }, place.el, h("div", { class: "pair" }, cwd.el, field("Provider", provider)), h("footer", {}, submit));
  /** @type {{items: Conversation[] | undefined, failure: string, fetch: () => Promise<void>}} */
  const found = { items: undefined, failure: "", fetch: list };
  /** Where they were listed, whatever has been typed since. */
  let listedIn = { cwd: "", worker: "" };
  let isListing = false, isImporting = false;

  function keep() {
    keepDraft(draftName, { cwd: cwd.input.value, provider: provider.value, ...place.typed() });
  }

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    void list();
  }

  async function list() {
    if (isListing) return;
    isListing = true;
    listedIn = { cwd: cwd.input.value.trim(), worker: place.read().worker };
    found.items = undefined;
    found.failure = "";
    patch(errors);
    redraw();
    try {
      /** @type {{items: Conversation[], errors?: Record<string, string>}} */
      const reply = await call("GET", `v1/conversations?${new URLSearchParams({ ...listedIn, provider: provider.value })}`, undefined, { slow: true });
      found.items = reply.items.reverse();
      patch(errors, Object.entries(reply.errors ?? {}).map(([name, why]) => h("p", { class: "caution" }, `Those of ${name} are missing: ${why}`)));
    } catch (error) {
      found.failure = explain(error);
    }
    isListing = false;
    redraw();
  }

  /** @param {Conversation} conversation */
  async function adopt({ provider, id: conversation, title }) {
    isImporting = true;
    redraw();
    try {
      const { id } = await postOnce("threads", { ...listedIn, provider, conversation, title });
      if (!form.isConnected) return;
      if (!isTouch()) focusOnArrival(id);
      location.hash = linkTo(id);
    } catch (error) {
      toast(explain(error));
      isImporting = false;
      redraw();
    }
  }

  /** @param {Conversation} one */
  const row = one => h("li", { "data-key": `${one.provider} ${one.id}` },
    h("div", {}, h("p", {}, h("b", {}, one.title || "Untitled")), h("small", { class: "muted" }, [one.provider, listedIn.worker !== localWorker && `on ${listedIn.worker}`, one.updated_at && date(one.updated_at), one.id].filter(Boolean).join(" · "))),
    one.thread ? h("a", { class: "button quiet", href: linkTo(one.thread) }, "Open its thread")
      : h("button", { "aria-label": `Import: ${one.title || one.id}`, disabled: isImporting || !link.live, onclick: () => adopt(one) }, "Import"));
  const rows = listedRows(found, { noun: "conversation", text: one => `${one.title} ${one.provider} ${one.id}`, draw: row });

  function showProviders() {
    const worker = place.machine(), wanted = draft(draftName)?.provider;
    const names = (providersOn(worker).items ?? []).flatMap(({ name, available }) => (available && has({ provider: name, worker }, "import") ? name : []));
    showOptions(provider, [{ value: "", label: "Every tested provider" }, ...names.map(name => ({ value: name, label: name }))], names.includes(wanted) ? wanted : "");
  }

  function update() {
    place.update(link);
    cwd.update(link, place.machine());
    showProviders();
    form.hidden = !may("admin");
    back.hidden = form.hidden;
    patch(limited, form.hidden ? cannot("import a conversation") : "A thread can go on with a conversation that you began in a provider’s own terminal.");
    submit.disabled = isListing || !link.live;
    patch(submit, isListing ? "Asking…" : "List conversations");
    rows.update();
  }
  const back = h("a", { class: "button quiet square", href: "#/new", "aria-label": "New thread" }, icon("back"));
  return { el: page([back, h("h1", {}, "Import")], h("div", { class: "stack" }, limited, form, errors, rows.el)), update };
}
