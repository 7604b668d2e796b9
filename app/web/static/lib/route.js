// The view is named after the #, so the server has one page to serve and a reload stays in place.
import { Store } from "./store.js";

export const address = new Store({ hash: location.hash });
addEventListener("hashchange", () => address.set({ hash: location.hash }));

export const HOME = "#/";
export const setupOf = (poolId) => `#/new/${poolId}`;
export const cardOf = (sessionId) => `#/label/${sessionId}`;
export const overviewOf = (sessionId) => `#/overview/${sessionId}`;

export function parse(hash) {
  const [, view = "home", id] = hash.match(/^#\/(new|label|overview)\/(\w+)$/) ?? [];
  return { view, id };
}

export function go(hash, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", hash);
  address.set({ hash });
}
