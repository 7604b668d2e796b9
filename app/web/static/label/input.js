// Keys and clicks, and the guard that keeps them from answering an item that nobody has seen.
import { isSingle } from "../lib/presses.js";
import { useLayoutEffect, useRef } from "../lib/ui.js";

const GLANCE_MS = 300; // nobody judges an item faster than this
const BURST_MS = 120; // presses that follow each other this closely are one

/** Gives `deliberate(event)`: whether a key or click can be meant for `shown`, the id of what is on screen. */
export function useGuard(shown) {
  const readyAt = useRef(0);
  useLayoutEffect(() => void (readyAt.current = performance.now() + GLANCE_MS), [shown]);
  return (event) => {
    // The event's own time, since a press may have waited in line while the card was drawn.
    const ready = event.timeStamp >= readyAt.current;
    readyAt.current = Math.max(readyAt.current, event.timeStamp + BURST_MS);
    return ready && isSingle(event);
  };
}

/** `handlers` are by `event.key`, in lower case. They rest while a dialog is open. */
export function useKeys(handlers) {
  const latest = useRef(handlers);
  latest.current = handlers;
  useLayoutEffect(() => {
    function press(event) {
      if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
      const handle = latest.current[latinKey(event)];
      if (!handle) return;
      event.preventDefault();
      handle(event);
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

/** On a keyboard with other letters, a key goes by its place. */
const latinKey = ({ key, code }) => (/^[ -~]+$/.test(key) ? key : code.replace(/^Key/, "")).toLowerCase();
