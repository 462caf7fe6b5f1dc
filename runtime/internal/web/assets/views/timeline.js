// A thread's timeline. However long it is, the page has only a window on it: the end
// while the reader follows, and otherwise the part that they have scrolled to.

import { notePlaces } from "../aim.js";
import { call, explain } from "../api.js";
import { arrange, h, patch, redraw } from "../dom.js";
import { History } from "../history.js";
import { icon } from "../icons.js";
import { instant, pathOf } from "../records.js";
import { empty } from "./parts.js";
import { promptRow } from "./prompt-row.js";
import { itemRow, lineRow, lines } from "./rows.js";
import { hint, toast } from "./toast.js";

/**
 * @import { Link } from "../link.js"
 * @import { Item, Owned } from "../records.js"
 * @import { Row } from "./rows.js"
 * @typedef {{key: string, at: number, record: Owned, make: () => Row}} Entry
 */

/** Rows in the window while following, rows that it moves by, and rows that it can hold. */
const followedRows = 100, stepRows = 100, maxRows = 300;
/** Older history is fetched unasked while there are fewer rows than this, but only so often. */
const minRows = 30, maxUnaskedFetches = 3;
/** How many pages are fetched to find a reader's place again, once the link has forgotten it. */
const maxCatchUpFetches = 200;
/** A search's hit is looked for this many pages at a time, and is shown with this many rows before it. */
const seekPages = 5, leadingRows = 30;
/** How near the end still counts as following, in pixels. */
const slack = 24;

/** @type {WeakMap<Owned, Entry>} Items are most of a timeline, and few of them change between frames. */
const itemEntries = new WeakMap();

/** @type {(link: Link, history: History) => Entry[]} */
const entriesOf = (link, history) => {
  /** @type {<R extends Owned>(record: R, name: string, time: string, draw: (record: R, link: Link) => HTMLElement) => Entry} */
  const line = (record, name, time, draw) =>
    ({ key: `${name} ${record.id}`, at: instant(time), record, make: () => lineRow(link, draw) });
  /** @param {Item} record */
  function item(record) {
    const entry = itemEntries.get(record) ?? (record.request
      ? line(record, "blocked", record.created_at, lines.blocked)
      : { key: record.id, at: instant(record.created_at), record, make: () => itemRow(link, record) });
    itemEntries.set(record, entry);
    return entry;
  }
  const runs = history.own("runs"), { horizon } = history;
  // Entries of one instant stay in this order.
  return [
    ...history.own("items").map(item),
    ...history.own("requests").filter(request => request.closed_at && (request.answered_by !== "mode" || request.decision === "deny"))
      .map(request => line(request, "closed", request.created_at, lines.request)),
    ...history.own("tasks").map(task => line(task, "task", task.created_at, lines.task)),
    ...runs.filter(run => run.closed_at && run.status !== "cancelled").map(run => line(run, "end", String(run.closed_at), lines.ending)),
    // An undo has no prompt of a person's, and its ending says all.
    ...runs.filter(run => !run.undoes).map(record => ({
      key: record.id, at: record.status === "queued" ? Infinity : instant(record.started_at ?? record.created_at), record, make: () => promptRow(link),
    })),
  ].filter(entry => entry.at >= horizon).sort((a, b) => a.at - b.at || 0);
};

/** @param {Link} link */
function beginning(link) {
  const { fork_of, conversation, outside } = link.records.threads.get(link.thread) ?? {};
  if (fork_of) return empty("thread", "This is a fork", "It has the original’s files and conversation, and goes on with your first message.");
  if (conversation) return empty("thread", "This goes on with a conversation", "What was said there is not shown here, but the agent remembers it.");
  return empty("thread", "Nothing has been said yet", outside ? "The tasks that its agent delegates appear here." : "The provider starts with the first message.");
}

/**
 * @param {Link} link
 * @param {string} sought the run, item or request to open at, or "" for the end
 */
export function timeline(link, sought) {
  const history = new History(link);
  /** @type {Map<string, Row>} */
  let rows = new Map();
  /** @type {Entry[]} */
  let shown = [];
  let following = true, shift = 0, atEnd = true;
  let fetching = false, unaskedFetches = 0, lastTop = 0;
  /** The key of the row that was sought. It is kept in sight while those around it take shape, until the reader moves. */
  let pinned = "";

  const earlier = h("button", { class: "more earlier", onclick: () => move(-stepRows) }, "Show earlier");
  const later = h("button", { class: "more later", onclick: () => move(stepRows) }, "Show later");
  const latest = h("button", { class: "latest", onclick: follow }, icon("down"), "Latest");
  const nothing = h("div");
  const list = h("div", { class: "rows", role: "log", "aria-live": "off", "aria-label": "Timeline", onclick: keepPlaceOfUnfolding });
  const column = h("div", { class: "column" }, earlier, nothing, list, later);
  const scroller = h("div", { class: "scroller", tabindex: 0, onscroll, onpointerdown: unpin, onkeydown: unpin }, column);
  const resizes = new ResizeObserver(() => {
    noticeScroll();
    keepInSight();
    notePlaces();
  });
  resizes.observe(column);
  resizes.observe(scroller);
  scroller.addEventListener("wheel", unpin, { passive: true });

  function keepInSight() {
    const found = rows.get(pinned)?.el;
    found?.classList.add("found");
    found?.scrollIntoView({ block: found.offsetHeight < scroller.clientHeight ? "center" : "start" });
    if (following) scroller.scrollTop = scroller.scrollHeight;
    lastTop = scroller.scrollTop;
  }

  function unpin() {
    pinned = "";
  }

  function showsEnd() {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    return atEnd && clientHeight > 0 && scrollHeight - scrollTop - clientHeight <= slack;
  }

  function onscroll() {
    const { scrollTop } = scroller;
    if (!pinned && showsEnd()) following = true;
    else if (scrollTop < lastTop) following = false;
    lastTop = scrollTop;
    latest.hidden = following;
  }

  /** A scroll's event comes only with the next frame. Following the end before then would take the scroll back. */
  function noticeScroll() {
    if (scroller.clientHeight > 0 && scroller.scrollTop < lastTop) onscroll();
  }

  /** @param {Event} event */
  function keepPlaceOfUnfolding({ target }) {
    if (!(target instanceof Element && target.closest("summary, .unfold"))) return;
    following = false;
    if (target.closest("summary")) requestAnimationFrame(onscroll);
  }

  function follow() {
    unpin();
    following = true;
    redraw();
  }

  async function fetchOlder(pages = 1) {
    fetching = true;
    try {
      await history.extend(pages);
    } finally {
      fetching = false;
      redraw();
    }
  }

  /**
   * Whether the link has forgotten the place that is being read, to save memory. Its rows then stay as they are.
   * @param {Entry[]} entries
   */
  const isPlaceForgotten = entries =>
    !following && shown.length > 0 && (history.unread || shown[0].at <= history.horizon) && !entries.some(entry => entry.key === shown[0].key);

  /** @param {Entry[]} entries */
  const startIn = entries => {
    const [first] = shown, exactly = entries.findIndex(entry => entry.key === first?.key);
    return exactly >= 0 ? exactly : Math.max(entries.findIndex(entry => entry.at >= first?.at), 0);
  };

  /**
   * Fetches the history back to a record, and moves there. A request that has no row of its own leads to the next row.
   * @param {string} id
   */
  async function seek(id) {
    fetching = true;
    /** @type {Owned & {started_at?: string}} */
    const { created_at, started_at = created_at } = await call("GET", `v1/${pathOf(id)}`).finally(() => (fetching = false));
    const at = instant(started_at), isBeyond = () => history.unread || history.horizon >= at;
    for (let pages = 0; isBeyond() && pages < maxCatchUpFetches && scroller.isConnected; pages += seekPages) await fetchOlder(seekPages);
    if (isBeyond()) return hint("That is too far back for this page. In a terminal, reeve search and reeve logs have it.");
    const entries = entriesOf(link, history);
    const entry = entries.findLast(({ key }) => key === id || key === `closed ${id}`) ?? entries.find(other => other.at >= at);
    if (!entry) return;
    following = false;
    pinned = entry.key;
    shown = [entries[Math.max(entries.indexOf(entry) - leadingRows, 0)]];
  }

  /** @param {number} by */
  async function move(by) {
    if (fetching) return;
    unpin();
    following = false;
    try {
      for (let fetches = 0; isPlaceForgotten(entriesOf(link, history)) && fetches < maxCatchUpFetches; fetches++) await fetchOlder();
      if (startIn(entriesOf(link, history)) + by < 0) await fetchOlder();
    } catch (error) {
      toast(explain(error));
    }
    shift = by;
    redraw();
  }

  /** The first row that shows, and will stay. */
  function anchorRow() {
    const { top } = scroller.getBoundingClientRect(), staying = shown.flatMap(entry => rows.get(entry.key)?.el ?? []);
    return staying.find(row => row.getBoundingClientRect().bottom > top) ?? staying.at(-1);
  }

  function update() {
    if (sought && link.live && !fetching) {
      seek(sought).catch(error => toast(explain(error))).finally(() => {
        sought = "";
        redraw();
      });
    }
    const entries = entriesOf(link, history), whole = history.horizon === -Infinity && !history.unread;
    if (!whole && (history.unread || entries.length < minRows) && link.live && !fetching && unaskedFetches < maxUnaskedFetches) {
      unaskedFetches++;
      fetchOlder().catch(() => {}); // the button is still there
    }
    const start = Math.max(following ? entries.length - followedRows : Math.min(startIn(entries) + shift, entries.length - 1), 0);
    if (isPlaceForgotten(entries)) {
      const current = new Map(entries.map(entry => [entry.key, entry]));
      shown = shown.map(entry => current.get(entry.key) ?? entry);
      atEnd = false;
    } else {
      shown = entries.slice(start, start + maxRows);
      atEnd = start + maxRows >= entries.length;
    }
    shift = 0;

    const anchor = !following && anchorRow(), top = anchor && anchor.getBoundingClientRect().top;
    rows = new Map(shown.map(({ key, make }) => [key, rows.get(key) ?? make()]));
    arrange(list, [...rows.values()].map(row => row.el));
    shown.forEach(({ key, record }, i) => rows.get(key)?.update(record, shown[i - 1]?.record));
    earlier.hidden = start === 0 && (whole || fetching && following);
    later.hidden = atEnd;
    latest.hidden = following || pinned !== "" && showsEnd();
    patch(nothing, whole && entries.length === 0 && beginning(link));
    if (anchor) scroller.scrollTop += anchor.getBoundingClientRect().top - Number(top);
    if (following || anchor || pinned) keepInSight();
  }
  return { el: h("div", { class: "timeline" }, scroller, latest), update, follow, noticeScroll, showsEnd: () => !sought && showsEnd() };
}
