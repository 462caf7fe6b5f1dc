// Undoes a run.

import { h } from "../dom.js";
import { forgetTry, postOnce } from "../once.js";
import { pathOf } from "../records.js";
import { count, turnName } from "../words.js";
import { actionDialog, pathList } from "./action-dialog.js";
import { linkTo } from "./parts.js";
import { sharing } from "./tally.js";

/**
 * @param {import("../link.js").Link} link
 * @param {import("../records.js").Run} run
 */
export function askToUndo(link, run) {
  const { files = 0, paths = [], shared_with } = run.changes ?? {};
  const path = `${pathOf(run.id)}/undo`;
  // A try whose reply was lost is seen to have arrived, so the person means another.
  if ([...link.records.runs.values()].some(other => other.undoes === run.id)) forgetTry(path);
  const dialog = actionDialog(link, {
    name: `undo-${run.id}`,
    title: run.undoes ? "Take back this undo" : `Undo “${turnName(run)}”`,
    label: "Undo",
    content: [
      h("p", { class: "muted" }, `This reverses its changes to ${count(files, "file")}, and keeps later work. It can be undone in turn.`),
      pathList(files > paths.length ? [...paths, "…"] : paths),
      shared_with && h("p", { class: "caution" }, sharing(link, shared_with), " They are reversed too."),
    ],
    async act() {
      await postOnce(path, undefined, { slow: true });
      if (dialog.isConnected) location.hash = linkTo(run.thread);
    },
  });
}
