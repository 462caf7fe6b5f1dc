// Lands a worktree's work, or hands its conflicts to its agent.

import { call } from "../api.js";
import { h } from "../dom.js";
import { homeOf, offers, pathOf } from "../records.js";
import { keepDraft } from "../storage.js";
import { machineName } from "../words.js";
import { actionDialog } from "./action-dialog.js";
import { choice, field, linkTo, verbatim } from "./parts.js";
import { hint } from "./toast.js";

/**
 * @param {import("../link.js").Link} link
 * @param {import("../records.js").Thread} thread
 */
export function askToMerge(link, thread) {
  const name = `merge-${thread.id}`, home = homeOf(thread);
  const where = home.path && (thread.worker || home.worker) ? `, in ${home.path} on ${machineName(home.worker)}` : "";
  const into = h("input", { ...verbatim, name: "into", placeholder: thread.worktree?.from ?? "What the repository has checked out" });
  const message = h("textarea", { name: "message", rows: 3, placeholder: thread.title });
  const squash = h("input", { type: "checkbox", name: "squash" });

  /** @param {boolean} resolve */
  async function merge(resolve) {
    const body = { into: into.value.trim(), message: message.value.trim(), squash: squash.checked, resolve };
    /** @type {{into: string, commit?: string}} */
    const merged = await call("POST", `v1/${pathOf(thread.id)}/merge`, body, { slow: true });
    if (merged.commit) keepDraft(name, undefined); // otherwise it is wanted for the next try
    hint(merged.commit ? `Merged into ${merged.into}.` : `${thread.provider} has the conflicts. Merge again once it has finished.`);
    if (dialog.isConnected) location.hash = linkTo(thread.id);
  }

  const dialog = actionDialog(link, {
    name,
    title: `Merge ${thread.worktree?.branch}`,
    label: "Merge",
    content: [
      h("p", { class: "muted" }, `This lands all its work, committed or not${where}. Your uncommitted work is never overwritten.`),
      field("Into the branch", into), field("Commit message", message),
      choice(squash, "Squash", "One commit, without the agent’s own"),
    ],
    act: () => merge(false),
    wayOn: refusal => refusal.resolvable && offers(thread, "send") && {
      text: "Nothing was merged, since these files have conflicts.", label: `Have ${thread.provider} resolve them`, act: () => merge(true),
    },
  });
}
