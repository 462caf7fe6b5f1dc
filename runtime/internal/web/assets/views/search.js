// Finds prompts, replies and commands in all history.

import { keepQuery, query } from "../address.js";
import { call, explain } from "../api.js";
import { limits } from "../daemon-rules.js";
import { h, patch, redraw } from "../dom.js";
import { capital } from "../words.js";
import { age, empty, linkTo, page, threadLabel, verbatim } from "./parts.js";

/** @import { Hit, Page } from "../records.js" */

const pageSize = 20, maxHits = 500;
/** How long typing must pause before a search begins. */
const pauseMs = 250;

/** @param {Hit} hit */
const row = ({ id, kind, created_at, thread, name, title, before, match, after }) => h("li", { "data-key": id },
  h("a", { href: `${linkTo(thread)}?at=${id}` },
    h("header", {}, h("b", { class: "clip" }, threadLabel({ name, title })), h("small", {}, capital(kind)), age(created_at)),
    h("p", { class: kind === "command" && "mono" }, before, h("strong", {}, match), after)));

/** @param {string} words */
const newSearch = words => ({
  words, hits: /** @type {Hit[]} */ ([]), next: /** @type {string | undefined} */ (""), failure: "", isFetching: false, attempt: new AbortController(),
});

export function searchView() {
  const input = h("input", {
    ...verbatim, class: false, type: "search", autofocus: true, maxlength: limits.searchLength, value: query().get("q") ?? "",
    placeholder: "Words in any prompt, reply or command", "aria-label": "Search all history", oninput,
  });
  const results = h("div", { class: "contents" });
  let search = newSearch(""), pause = 0;

  async function fetchMore() {
    const own = search;
    if (own.isFetching || own.next === undefined || !own.words) return;
    own.isFetching = true;
    own.failure = "";
    redraw();
    try {
      const asked = new URLSearchParams({ q: own.words, limit: String(pageSize), cursor: own.next });
      /** @type {Page<Hit>} */
      const { items, next } = await call("GET", `v1/search?${asked}`, undefined, { slow: true, signal: own.attempt.signal });
      own.hits.push(...items);
      own.next = next;
    } catch (error) {
      own.failure = explain(error);
    }
    own.isFetching = false;
    redraw();
  }

  /** The daemon stops a search whose connection has closed. */
  function cancel() {
    clearTimeout(pause);
    search.attempt.abort();
  }

  function begin() {
    cancel();
    search = newSearch(input.value.trim());
    keepQuery({ q: search.words });
    void fetchMore();
    redraw();
  }

  function oninput() {
    clearTimeout(pause);
    pause = setTimeout(begin, pauseMs);
  }

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    begin();
  }

  function foot() {
    const { words, hits, next, failure, isFetching } = search;
    if (!words) return empty("search", "Search all history", "A hit has every word, in any case. Words in double quotes count as one.");
    if (failure) return h("div", { class: "stale", role: "alert" }, h("p", { class: "error" }, failure), h("button", { onclick: fetchMore }, "Try again"));
    if (hits.length === 0) return isFetching ? h("p", { class: "muted more", role: "status" }, "Searching…") : empty("search", "Nothing has those words");
    if (next && hits.length >= maxHits) return h("p", { class: "muted more" }, "Add a word to find older ones.");
    return next && h("button", { class: "more", onclick: fetchMore }, isFetching ? "Searching…" : "Show more");
  }

  const update = () => patch(results, search.hits.length > 0 && h("ul", { class: "hits" }, search.hits.map(row)), foot());

  addEventListener("hashchange", cancel, { once: true });
  begin();
  return { el: page([h("h1", {}, "Search")], h("div", { class: "stack" }, h("form", { role: "search", onsubmit }, input), results)), update };
}
