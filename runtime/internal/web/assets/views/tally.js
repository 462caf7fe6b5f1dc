// How much has changed, wherever that shows.

import { h } from "../dom.js";
import { count, threadName } from "../words.js";
import { linkTo } from "./parts.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Changes } from "../records.js"
 */

/** @param {{added: number, removed: number}} counts */
export const lineCounts = ({ added, removed }) => added + removed > 0 && h("span", { class: "counts" },
  h("ins", {}, `+${added.toLocaleString("en")}`), " ", h("del", {}, `−${removed.toLocaleString("en")}`));

/** @param {Changes} [changes] */
export const tally = changes => changes && changes.files > 0 && h("span", { class: "tally", title: changes.paths?.join("\n") },
  count(changes.files, "file"), " ", lineCounts(changes),
  changes.shared_with && h("span", { class: "caution", title: "Another thread was working in the same directory" }, " shared"));

/** @type {(link: import("../link.js").Link, threads: string[]) => Child[]} */
export const sharing = (link, threads) => {
  const links = [...new Set(threads)].flatMap(id => [", ", h("a", { href: linkTo(id) }, threadName(link.find("threads", id)))]);
  return links.length === 0 ? [] : ["Some of these changes may be by ", ...links.slice(1), ", which worked in the same directory."];
};
