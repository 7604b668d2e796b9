// What the card says when there is nothing to ask.
import { usePool } from "../lib/resource.js";
import { overviewOf } from "../lib/route.js";
import { html } from "../lib/ui.js";
import { Preparation } from "../parts/preparation.js";

const REASONS = {
  preparing: ["Getting the rows ready", "The first item will appear by itself."],
  all_leased: ["Others have the last items", "If one of them comes free, it will appear here."],
  unavailable: ["Choosing the next item", "Your labels are safe. This is taking longer than usual."],
  excluded: [
    "Your labelling is paused",
    "The session's owner has set your labels aside, and can include them again.",
  ],
  budget: ["That's all, thank you", "The session has as many labels as its budget allows."],
  pool_exhausted: ["That's all, thank you", "No item is left for you to label."],
  schedule_done: ["That's all, thank you", "The learner has all the labels that it planned for."],
};
const UNKNOWN = { status: "preparing", stage: "Preparing" }; // A link may not ask about the pool.

export function Waiting({ reason, session }) {
  const [title, text] = REASONS[reason] ?? ["Nothing to ask for now", ""];
  const preparing = reason === "preparing";
  const { data: pool } = usePool(preparing && session?.pool_id);
  return html`
    <div class="waiting stack">
      <h2>${title}</h2>
      <p class="faint">${text}</p>
      <div aria-live="off">
        ${preparing && html`<${Preparation} pool=${pool?.status === "preparing" ? pool : UNKNOWN} />`}
        ${!preparing && session && html`<a class="button primary" href=${overviewOf(session.id)}>See the overview</a>`}
      </div>
    </div>`;
}
