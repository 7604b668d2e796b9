import { percent } from "../lib/format.js";
import { html } from "../lib/ui.js";

/** An estimate with its interval, in figures and on a line from 0 to `most`. */
export function Rate({ value, low, high, most = 1, digits = 0 }) {
  const at = (share) => `${(100 * share) / most}%`;
  return html`
    <div class="rate">
      <strong>${percent(value, digits)}</strong>
      <small>${percent(low, digits)} to ${percent(high, digits)}</small>
      <svg aria-hidden="true">
        <line class="track" x1="0" x2="100%" y1="50%" y2="50%" />
        <line x1=${at(low)} x2=${at(high)} y1="50%" y2="50%" />
        <circle cx=${at(value)} cy="50%" r="4" />
      </svg>
    </div>`;
}
