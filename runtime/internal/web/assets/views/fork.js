// Makes a thread that goes on from another, or from the end of one of its runs.

import { h } from "../dom.js";
import { postOnce } from "../once.js";
import { providerOf } from "../providers.js";
import { kindOf, pathOf } from "../records.js";
import { draft, keepDraft } from "../storage.js";
import { actionDialog } from "./action-dialog.js";
import { focusOnArrival } from "./composer.js";
import { modelFields } from "./model-fields.js";
import { field, isTouch, linkTo, nameField, nameInput, verbatim } from "./parts.js";
import { providerField, workerFields } from "./placement.js";

/** @import { Run, Thread } from "../records.js" */

/**
 * @param {import("../link.js").Link} link
 * @param {Thread | Run} source
 * @param {string} [worker] the one to propose, in place of the thread's own
 */
export function askToFork(link, source, worker) {
  const thread = link.records.threads.get(link.thread), name = `fork-${source.id}`, isRun = kindOf(source.id) === "run";
  if (!thread) return;

  const place = workerFields({ worker: worker ?? draft(name)?.worker ?? thread.worker });
  const provider = providerField(place, draft(name)?.provider || thread.provider);
  const { model, modelField, update: showModels } = modelFields();
  const title = h("input", { name: "title", maxlength: 200, placeholder: thread.title }), forkName = nameInput();
  const branch = h("input", { ...verbatim, name: "branch", placeholder: "From the name or the title" });

  const dialog = actionDialog(link, {
    name,
    title: isRun ? "Fork from this turn" : "Fork this thread",
    label: "Fork",
    content: [
      h("p", { class: "muted" }, `A new thread, in a new worktree, with the files and the conversation as they ${isRun ? "were at the turn’s end" : "are now"}.`,
        !isRun && thread.worker && thread.worktree?.source && ` If ${thread.worker} is out of reach, the files are those of the last turn that was fetched.`),
      place.el,
      h("div", { class: "pair" }, provider.el, modelField),
      field("Title", title), nameField(forkName), field("Branch", branch),
    ],
    update() {
      const agent = provider.agent(), isSame = agent.provider === thread.provider, stays = place.machine() === (thread.worker ?? "");
      place.update(link);
      provider.update(agent.provider && !(isSame && stays) && "It is given a transcript.");
      model.placeholder = (isSame ? thread.model : providerOf(agent)?.model) ?? "The default";
      showModels(agent);
    },
    async act() {
      const typed = Object.fromEntries([model, title, forkName, branch].map(input => [input.name, input.value.trim()]));
      const { id } = await postOnce(`${pathOf(source.id)}/fork`, { provider: provider.agent().provider, ...typed, ...place.read() }, { slow: true });
      keepDraft(name, undefined);
      if (!dialog.isConnected) return;
      if (!isTouch()) focusOnArrival(id);
      location.hash = linkTo(id);
    },
  });
}
