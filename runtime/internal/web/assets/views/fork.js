// Makes a thread that goes on from another, or from the end of one of its runs.

import { call, explain } from "../api.js";
import { h, patch } from "../dom.js";
import { postOnce } from "../once.js";
import { providerNamed, providers } from "../providers.js";
import { kindOf, pathOf } from "../records.js";
import { keepDraft } from "../storage.js";
import { actionDialog } from "./action-dialog.js";
import { focusOnArrival } from "./composer.js";
import { modelFields } from "./model-fields.js";
import { field, isTouch, linkTo, nameField, nameInput, providerOption, verbatim } from "./parts.js";
import { toast } from "./toast.js";

/** @import { Provider, Run, Thread } from "../records.js" */

/**
 * @param {import("../link.js").Link} link
 * @param {Thread | Run} source
 */
export async function askToFork(link, source) {
  const thread = link.records.threads.get(link.thread), name = `fork-${source.id}`, isRun = kindOf(source.id) === "run";
  const address = location.hash;
  /** @type {Provider[] | void} */
  const known = providers.items ?? await call("GET", "v1/providers").then(reply => reply.items, error => toast(explain(error)));
  // Meanwhile the person may have gone elsewhere, or clicked again.
  if (!known || !thread || location.hash !== address || document.querySelector("dialog[open]")) return;

  const provider = h("select", { name: "provider", required: true, onchange: showModel }, known.map(one => providerOption(one, one.name === thread.provider)));
  const { model, modelField, update: showModels } = modelFields(), help = h("small");
  const title = h("input", { name: "title", maxlength: 200, placeholder: thread.title }), forkName = nameInput();
  const branch = h("input", { ...verbatim, name: "branch", placeholder: "From the name or the title" });

  function showModel() {
    const isSame = provider.value === thread?.provider;
    const usual = isSame ? thread.model : providerNamed(provider.value)?.model;
    model.placeholder = usual ?? "The default";
    showModels(provider.value);
    patch(help, !isSame && "It is given a transcript.");
  }

  const dialog = actionDialog(link, {
    name,
    title: isRun ? "Fork from this turn" : "Fork this thread",
    label: "Fork",
    content: [
      h("p", { class: "muted" }, `A new thread, in a new worktree, with the files and the conversation as they ${isRun ? "were at the turn’s end" : "are now"}.`),
      h("div", { class: "pair" }, field("Provider", provider, help), modelField),
      field("Title", title), nameField(forkName), field("Branch", branch),
    ],
    async act() {
      const body = Object.fromEntries([provider, model, title, forkName, branch].map(input => [input.name, input.value.trim()]));
      const { id } = await postOnce(`${pathOf(source.id)}/fork`, body, { slow: true });
      keepDraft(name, undefined);
      if (!dialog.isConnected) return;
      if (!isTouch()) focusOnArrival(id);
      location.hash = linkTo(id);
    },
  });
  showModel();
}
