// Shares connections among tabs. Over HTTP/1.1 a browser opens six to one origin, and with a stream
// on each, no answer could be sent. So a tab streams only while it holds one of three locks: two for
// visible tabs, which may need two streams each, and one for a hidden tab, which keeps watch for all.

const visibleLocks = ["reeve-visible-0", "reeve-visible-1"], hiddenLock = "reeve-hidden";
const lastFocusedKey = "reeve-last-focused";

/**
 * Says whether this tab may stream, now and whenever that may have changed.
 * @param {(allowed: boolean) => void} tell
 */
export function shareConnections(tell) {
  const [page] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  // Only a secure origin has locks.
  if (!navigator.locks || ["h2", "h3"].includes(page?.nextHopProtocol)) {
    addEventListener("visibilitychange", () => tell(true));
    tell(true);
    return;
  }

  let round = new AbortController(), held = "";

  /** @param {boolean} insist on taking the lock of the window that has gone longest without focus */
  async function compete(insist) {
    round.abort();
    round = new AbortController();
    const { signal } = round;
    const names = document.hidden ? [hiddenLock] : visibleLocks;
    held = "";

    /** @type {(name: string, options: LockOptions) => Promise<boolean>} Resolves once it is granted or refused. */
    const take = (name, options) => new Promise(resolve => {
      navigator.locks.request(name, options, lock => {
        resolve(Boolean(lock));
        if (!lock || held || signal.aborted) return undefined;
        held = name;
        noteFocus();
        tell(true);
        return new Promise(release => signal.addEventListener("abort", release));
      }).catch(() => {
        resolve(false);
        if (!signal.aborted) void compete(false); // another window has taken it
      });
    });

    for (const name of names) {
      if (await take(name, { ifAvailable: true }) || signal.aborted) return;
    }
    if (insist && !document.hidden) {
      await take(names.find(name => name !== localStorage.getItem(lastFocusedKey)) ?? names[0], { steal: true });
      return;
    }
    tell(false);
    for (const name of names) void take(name, { signal });
  }

  function noteFocus() {
    if (!document.hidden && document.hasFocus()) localStorage.setItem(lastFocusedKey, held);
  }

  addEventListener("visibilitychange", () => compete(true));
  for (const event of ["focus", "pointerdown"]) addEventListener(event, () => (held ? noteFocus() : compete(true)));
  void compete(true);
}
