// Ignores a click that was aimed at something else: at what was there before a control appeared
// or moved, or at what the first half of a double click took away. No view has to know of this.

/** How long a control must have been under the pointer. It is also the longest that a double click takes. */
export const aimMs = 500;
/** How far apart the two halves of a double click can be, in pixels. */
const doubleClickReach = 16;
const controls = "button, label.choice, a[href^='#']";

/** @type {WeakMap<Element, {box: DOMRect, former: {box: DOMRect, until: number}[]}>} */
const places = new WeakMap();
const nowhere = new DOMRect();

/** @type {(a: DOMRect, b: DOMRect) => boolean} */
const isSame = (a, b) => a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;

/** @type {(box: DOMRect, at: MouseEvent) => boolean} */
const covers = (box, { x, y }) => box.width > 0 && x >= box.left - 1 && x <= box.right + 1 && y >= box.top - 1 && y <= box.bottom + 1;

/**
 * Notes where every control is. It is to be called after whatever may move one.
 * @param {boolean} [expected] the person has moved them, and so knows where they are
 */
export function notePlaces(expected) {
  const now = Date.now();
  for (const control of document.querySelectorAll(controls)) {
    const box = control.getBoundingClientRect(), known = places.get(control), was = known?.box ?? nowhere;
    if (known && isSame(box, was)) continue;
    const former = known?.former.filter(({ until }) => now - until < aimMs) ?? [];
    const hasOpened = known && was.width === 0 && control.closest("dialog, [popover]");
    if (!expected && !hasOpened) former.push({ box: was, until: now });
    places.set(control, { box, former });
  }
}

/** @param {() => void} ignored is told of each click that is */
export function guardClicks(ignored) {
  /** @type {{control: Element, x: number, y: number, at: number} | undefined} */
  let last;

  addEventListener("scroll", () => notePlaces(true), true);
  addEventListener("click", event => {
    const control = event.target instanceof Element && event.target.closest(controls);
    if (!control || event.detail === 0) return; // a key goes to the focus, wherever that has moved
    notePlaces();
    const { x, y } = event, now = Date.now();
    const hasMoved = places.get(control)?.former.some(({ box, until }) => now - until < aimMs && !covers(box, event));
    const isSecondHalf = last && last.control !== control && now - last.at < aimMs && Math.hypot(x - last.x, y - last.y) < doubleClickReach;
    if (!hasMoved && !isSecondHalf) {
      last = { control, x, y, at: now };
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    ignored();
  }, true);
}
