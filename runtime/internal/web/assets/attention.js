// Tells a person who is not looking: the count in the tab's title, and notifications.

import { isPending, pathOf } from "./records.js";
import { own } from "./storage.js";
import { prose } from "./text.js";
import { asking, gist, threadName } from "./words.js";

/** @import { Link } from "./link.js" */

const optInKey = own("notifications");
/** How many notifications are open at once. The title has the whole count. */
const maxOpen = 5;

/** Tabs that are paused get the count from one that is live. */
const counts = new BroadcastChannel(own("count"));

export const canNotify = "Notification" in window && isSecureContext;

export const notifies = () => canNotify && Notification.permission === "granted" && localStorage.getItem(optInKey) !== null;

/** Returns false if the browser will not have them. */
export async function toggleNotifications() {
  if (notifies()) {
    localStorage.removeItem(optInKey);
    return true;
  }
  if (await Notification.requestPermission() !== "granted") return false;
  try {
    new Notification("Notifications are on", { body: "You will get one when an agent waits for you.", icon: "assets/icon.svg" });
  } catch {
    return false; // a phone's browser grants the permission, and then wants a service worker
  }
  localStorage.setItem(optInKey, "on");
  return true;
}

/**
 * Returns what to call when the link has changed. It must not wait for a frame, which a hidden tab never gets.
 * @param {Link} link
 */
export function drawAttention(link) {
  /** @type {Map<string, Notification | undefined>} By pending request. */
  const noticed = new Map();
  let count = 0, isNews = false;

  const retitle = () => (document.title = `${count > 0 ? `(${count}) ` : ""}Reeve${link.state === "down" ? " · offline" : ""}`);
  counts.onmessage = ({ data }) => {
    if (link.state === "paused") count = data;
    retitle();
  };

  return () => {
    const pending = [...link.records.requests.values()].filter(isPending);
    if (link.state !== "paused") count = pending.length;
    retitle();
    if (!link.live) {
      isNews &&= link.state !== "paused"; // meanwhile, another tab keeps watch
      return;
    }
    counts.postMessage(count);
    let open = 0;
    for (const [id, notification] of noticed) {
      if (link.records.requests.get(id)?.status === "pending") {
        open += notification ? 1 : 0;
      } else {
        notification?.close();
        noticed.delete(id);
      }
    }
    for (const request of pending.filter(({ id }) => !noticed.has(id))) {
      const wanted = isNews && notifies() && !document.hasFocus() && open < maxOpen;
      if (wanted) open++;
      noticed.set(request.id, wanted ? notify(link, request) : undefined);
    }
    isNews = true;
  };
}

/** @type {(link: Link, request: import("./records.js").Request) => Notification} */
const notify = (link, request) => {
  const thread = link.records.threads.get(request.thread), where = thread?.worker ? `On ${thread.worker}: ` : "";
  const body = prose(`${where}${threadName(thread)}\n${gist(request)}`);
  const notification = new Notification(asking(request), { body, tag: request.id, icon: "assets/icon.svg" });
  notification.onclick = () => {
    location.hash = `#/${pathOf(request.id)}`;
    focus();
  };
  return notification;
};
