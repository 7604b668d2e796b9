// Figures in words. The page is in English, so its numbers are too.
const LOCALE = "en";

export const number = (value) => value.toLocaleString(LOCALE);
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** Never rounded to all or nothing. */
export function percent(share, digits = 0) {
  const least = 10 ** -digits;
  if (share > 0 && 100 * share < least) return `<${least}%`;
  if (share < 1 && 100 * share > 100 - least) return `>${100 - least}%`;
  return `${(100 * share).toFixed(digits)}%`;
}

export function ago(timestamp) {
  const minutes = Math.round((Date.now() - new Date(timestamp)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${count(minutes, "minute")} ago`;
  if (minutes < 24 * 60) return `${count(Math.floor(minutes / 60), "hour")} ago`;
  return new Date(timestamp).toLocaleDateString(LOCALE, { dateStyle: "medium" });
}

export const titleOf = (session) => session.name || "Untitled session";
