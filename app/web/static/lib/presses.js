// Tells a press that was meant from the echo of the one before.
const DOUBLE_TAP_MS = 350;

const echoes = new WeakSet();
let lastTap = -Infinity;
let touching = false;

// Not every phone counts taps as a desktop counts clicks.
addEventListener("pointerdown", (event) => (touching = event.pointerType === "touch"), true);
addEventListener("keydown", () => (touching = false), true); // Enter clicks too, and is no second tap.
addEventListener(
  "click",
  (event) => {
    if (!touching) return;
    if (event.timeStamp - lastTap < DOUBLE_TAP_MS) echoes.add(event);
    lastTap = event.timeStamp;
  },
  true,
);

// A held Enter would click the focused button again and again, and a click does not say that it repeats.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());

/** Neither the repeat of a held key, nor the second half of a double click or tap. */
export const isSingle = (event) => !event.repeat && !(event.detail > 1) && !echoes.has(event);
