// The page's address: a path that names a view, and a query with what that view is set to show.

export const path = () => location.hash.split("?")[0] || "#/";

export const query = () => new URLSearchParams(/\?(.*)/s.exec(location.hash)?.[1]);

/**
 * Keeps a view's settings for a reload and for the Back button, and leaves the view as it is.
 * @param {Record<string, string>} settings an empty one is left out
 */
export function keepQuery(settings) {
  const kept = new URLSearchParams(Object.entries(settings).filter(([, value]) => value));
  history.replaceState(null, "", kept.size > 0 ? `${path()}?${kept}` : path());
}
