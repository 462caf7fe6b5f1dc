// The files that a thread or a run has changed. They are not in the stream, and are fetched whenever they may have changed.

import { arrange, h, patch, redraw } from "../dom.js";
import { Listing } from "../listing.js";
import { pathOf } from "../records.js";
import { fileDiff } from "./file-diff.js";
import { empty } from "./parts.js";
import { tally } from "./tally.js";

/** @import { FileChange } from "../records.js" */

const stepFiles = 100;
/** Of the first files, those with few changed lines begin unfolded. */
const unfoldedFiles = 10, unfoldedLines = 300;
/** The pause between looks at work that is under way. */
const restMs = 3000;

/** @type {(files: FileChange[]) => import("../records.js").Changes} */
const sumOf = files => ({
  files: files.length,
  added: files.reduce((sum, file) => sum + file.added, 0),
  removed: files.reduce((sum, file) => sum + file.removed, 0),
});

/**
 * @param {import("../link.js").Link} link
 * @param {string} source a thread or a run
 * @param {import("./comment-fields.js").CommentFields} comments
 */
export function fileList(link, source, comments) {
  /** @type {Listing<FileChange>} */
  const listing = new Listing(`v1/${pathOf(source)}/changes`, { slow: true });
  const head = h("div", { class: "contents" }), list = h("div", { class: "files" }), foot = h("div", { class: "contents" });
  /** @type {Map<string, ReturnType<typeof fileDiff>>} */
  let diffs = new Map();
  let limit = stepFiles, busyAt = Date.now();

  function showMore() {
    limit += stepFiles;
    redraw();
  }

  /** @param {FileChange[]} files */
  function drawFiles(files) {
    const known = diffs;
    diffs = new Map();
    files.forEach((file, i) => {
      // Names that are not UTF-8 may all arrive as one.
      const key = diffs.has(file.path) ? `${file.path}\0${i}` : file.path;
      const isSmall = file.added + file.removed <= unfoldedLines && file.status !== "deleted";
      diffs.set(key, known.get(key) ?? fileDiff(source, comments, i < unfoldedFiles && isSmall));
    });
    arrange(list, [...diffs.values()].map(diff => diff.el));
    [...diffs.values()].forEach((diff, i) => diff.update(files[i]));
  }

  /**
   * @param {string} sign what the stream shows of changes to the files
   * @param {boolean} isUnderWay
   * @param {string} nothing what it means that there are none
   */
  function update(sign, isUnderWay, nothing) {
    listing.follow(link, sign);
    const { items, failure } = listing;
    drawFiles(items?.slice(0, limit) ?? []);
    if (listing.isFetching || [...diffs.values()].some(diff => diff.isFetching())) busyAt = Date.now();
    if (isUnderWay && link.live && Date.now() - busyAt > restMs) void listing.fetch();
    patch(head,
      failure && h("div", { class: "stale", role: "alert" }, h("p", { class: "error" }, failure), h("button", { onclick: () => listing.fetch() }, "Try again")),
      !items && !failure && h("p", { class: "muted" }, "Loading…"),
      items && items.length > 0 && h("p", { class: "total" }, tally(sumOf(items)), isUnderWay && " so far"),
      items?.length === 0 && empty("file_change", isUnderWay ? "No changes so far" : "No changes", !isUnderWay && nothing));
    patch(foot, items && items.length > limit && h("button", { class: "more", onclick: showMore }, "Show more files"));
  }
  return { el: h("div", { class: "contents" }, head, list, foot), source, update };
}
