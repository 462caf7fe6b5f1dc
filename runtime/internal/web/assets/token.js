// The token is kept in localStorage, which belongs to this origin. A cookie would go to every port on the host.

import { own } from "./storage.js";

const key = own("token");

export const token = () => localStorage.getItem(key);

/** @param {string} value */
export const keepToken = value => localStorage.setItem(key, value);

/** Reloading also drops all that the page has shown. */
export function forgetToken() {
  localStorage.removeItem(key);
  location.reload();
}

// Another tab has signed in or out. This one follows, and stays at its address.
addEventListener("storage", event => {
  if (event.key === key || event.key === null) location.reload();
});
