// The labels so far, and the advice to stop or go on.
import { count, number, percent } from "../lib/format.js";
import { cardOf } from "../lib/route.js";
import { html, useRef } from "../lib/ui.js";
import { Progress } from "../parts/controls.js";

const HEADLINES = {
  pending: "Working out the advice",
  too_early: "Keep labelling",
  one_class: "One class is missing",
  no_signal: "No pattern so far",
  improving: "Still improving",
  settled: "The model has settled",
  exhausted: "Nothing is left to ask",
};

export function Standing({ session, children }) {
  // The last advice stays while the next is worked out, or the panel would flicker as labels come in.
  const last = useRef(session.advice);
  if (session.advice.verdict !== "pending") last.current = session.advice;
  const advice = last.current;
  const { budget, labels_used: used, labels_imported: imported, refitted } = session;
  const spent = session.reason === "budget";
  return html`
    <section class="panel full standing" aria-label="Labels and advice">
      <p class="total">
        <strong>${number(used)}</strong>
        <span class="faint">${used === 1 ? "label" : "labels"}${budget && ` of ${number(budget)}`}</span>
        ${imported > 0 && html`<small>and ${number(imported)} imported</small>`}
      </p>
      <div class="advice ${advice.stop ? "stop" : ""}">
        <h2>${HEADLINES[advice.verdict]}</h2>
        <p class="faint">${advice.why}</p>
        ${spent && html`<p>The budget of ${count(budget, "label")} is spent. Raise it under Settings to go on.</p>`}
        ${refitted !== null && html`<${Progress} text="Refitting the model… ${percent(refitted)}" value=${refitted} />`}
      </div>
      ${
        session.status === "active" &&
        html`
        <a class="button ${advice.stop ? "" : "primary"}" href=${cardOf(session.id)}>
          ${used ? "Label more" : "Start labelling"}
        </a>`
      }
      ${children}
    </section>`;
}
