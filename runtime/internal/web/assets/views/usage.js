// What has been spent, by day, provider, thread or family.

import { keepQuery, query } from "../address.js";
import { isProblem } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { Listing } from "../listing.js";
import { dollars, roughly, tokensIn } from "../spending.js";
import { capital, count, threadName } from "../words.js";
import { empty, linkTo, meter, page, threadLabel } from "./parts.js";

/** @import { Usage, UsageRow } from "../records.js" */

const groupings = ["day", "provider", "thread", "family"];
/** @type {Map<string, string>} By how many days each has. */
const periods = new Map([["1", "Today"], ["7", "Last 7 days"], ["30", "Last 30 days"], ["all", "All time"]]);
const maxRows = 200;

const days = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

/** @param {number} length in days, up to today */
function firstDay(length) {
  const now = new Date();
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - length + 1)).toISOString().slice(0, "2000-01-01".length);
}

/** @type {(row: UsageRow, by: string) => import("../dom.js").Child} */
const labelOf = (row, by) => {
  if (by === "day") return days.format(Date.parse(row.key));
  if (by === "provider") return row.key;
  return row.deleted ? h("span", { class: "muted", title: row.key }, "A deleted thread") : h("a", { href: linkTo(row.key) }, threadLabel(row));
};

/** @param {number} tokens */
const tokenCell = tokens => h("span", { title: count(tokens, "token") }, roughly(tokens));

/** @type {(usage: Usage, unpriced: number) => HTMLElement[]} */
const cells = ({ input_tokens, cached_input_tokens, output_tokens, cost_usd }, unpriced) => [
  h("td", {}, tokenCell(input_tokens), Boolean(cached_input_tokens) && h("small", {}, tokenCell(cached_input_tokens ?? 0), " cached")),
  h("td", {}, tokenCell(output_tokens)),
  h("td", {}, cost_usd ? dollars(cost_usd) : h("span", { class: "muted" }, unpriced > 0 ? "Unpriced" : "—"),
    Boolean(cost_usd) && unpriced > 0 && h("small", {}, "+ ", tokenCell(unpriced), " unpriced")),
];

/** @type {(report: {items: UsageRow[], more?: number, total: Usage}, by: string) => import("../dom.js").Child[]} */
const table = ({ items, more = 0, total }, by) => {
  const most = Math.max(...items.map(tokensIn)), unpriced = items.reduce((sum, row) => sum + (row.unpriced_tokens ?? 0), 0);
  return [
    h("div", { class: "usage" }, h("table", {},
      h("thead", {}, h("tr", {}, [capital(by), "Tokens in", "Out", "Cost"].map(name => h("th", { scope: "col" }, name)))),
      h("tbody", {}, items.map(row => h("tr", { "data-key": row.key },
        h("th", { scope: "row" }, h("div", { class: "clip" }, labelOf(row, by)), meter(tokensIn(row), most)), cells(row, row.unpriced_tokens ?? 0)))),
      h("tfoot", {}, h("tr", {}, h("th", { scope: "row" }, "Total", more > 0 && h("small", {}, `With ${count(more, "more row")}`)), cells(total, unpriced))))),
    unpriced > 0 && h("p", { class: "caution" },
      `${more > 0 ? "At least " : ""}${count(unpriced, "token")} had no cost reported, so the true cost is not known.`),
  ];
};

/** @param {import("../link.js").Link} link */
export function usageView(link) {
  const asked = query(), thread = asked.get("thread") ?? "";
  const period = h("select", { "aria-label": "Period", onchange: change },
    [...periods].map(([value, label]) => h("option", { value, selected: value === (asked.get("days") ?? "30") }, label)));
  const tabs = h("div", { class: "segments", role: "group", "aria-label": "By" }), results = h("div", { class: "stack" }), scope = h("span", { class: "muted clip" });
  let by = groupings.find(name => name === asked.get("by")) ?? groupings[0];
  let zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  let report = newReport();

  /** @returns {Listing<UsageRow>} */
  function newReport() {
    const since = period.value === "all" ? "" : firstDay(Number(period.value));
    return new Listing(`v1/usage?${new URLSearchParams({ by, since, zone, thread, limit: String(maxRows) })}`);
  }

  function change() {
    keepQuery({ by, days: period.value, thread });
    report = newReport();
    redraw();
  }

  /** @param {string} name */
  function groupBy(name) {
    by = name;
    change();
  }

  function update() {
    // A browser may have an old name for its zone, which the daemon's machine has dropped.
    if (zone && isProblem(report.reply, "invalid")) {
      zone = "";
      report = newReport();
    }
    const closings = [...link.records.threads.values()].map(({ last_run }) => last_run?.closed_at ?? "");
    report.follow(link, closings.reduce((latest, time) => (time > latest ? time : latest), ""));
    const { items, failure, reply } = report;
    patch(scope, thread && ["of ", h("a", { href: linkTo(thread) }, threadName(link.find("threads", thread))), " and those beneath it"]);
    patch(tabs, groupings.map(name => h("button", { "aria-pressed": String(name === by), onclick: () => groupBy(name) }, capital(name))));
    if (failure) {
      patch(results, h("div", { class: "stale", role: "alert" }, h("p", { class: "error" }, failure), h("button", { onclick: () => report.fetch() }, "Try again")));
    } else if (items?.length === 0) {
      patch(results, empty("usage", "Nothing was spent in this time"));
    } else {
      patch(results, items && [...table(reply, by), h("p", { class: "muted" }, "Cost is only what providers report: Reeve knows no prices. ",
        "Subagents and compaction are included.", !zone && " The days are those of the daemon’s time zone.")]);
    }
  }
  return { el: page([h("h1", {}, "Usage"), scope], h("div", { class: "filters" }, tabs, period), results), update };
}
