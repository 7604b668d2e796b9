import { useLayoutEffect, useState } from "./ui.js";

/** State that lives outside the components. */
export class Store {
  #listeners = new Set();

  constructor(state) {
    this.state = state;
  }

  set(changes) {
    this.state = { ...this.state, ...changes };
    for (const listener of this.#listeners) listener(this.state);
  }

  subscribe(listener) {
    this.#listeners.add(listener);
    listener(this.state);
    return () => this.#listeners.delete(listener);
  }
}

export function useStore(store) {
  const [, setState] = useState(store.state);
  useLayoutEffect(() => store.subscribe(setState), [store]);
  return store.state;
}

/** One JSON value in "localStorage" or "sessionStorage". Where a browser forbids those, it lasts until a reload. */
export function kept(area, name) {
  const key = `halfwise:${name}`;
  let unsaved;
  return {
    get() {
      try {
        return unsaved ?? JSON.parse(window[area].getItem(key));
      } catch {
        return null;
      }
    },
    set(value) {
      try {
        if (value === null) window[area].removeItem(key);
        else window[area].setItem(key, JSON.stringify(value));
        unsaved = undefined;
      } catch {
        unsaved = value;
      }
    },
  };
}
