// The card and its buttons. The model's guess is never asked for, so it cannot be shown.
import { connection } from "../lib/api.js";
import { count, titleOf } from "../lib/format.js";
import { isSingle } from "../lib/presses.js";
import { useResource } from "../lib/resource.js";
import { overviewOf } from "../lib/route.js";
import { useStore } from "../lib/store.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { DeadEnd, Frame } from "../parts/frame.js";
import { ClassName, Item, LABELS, nameOf, sideOf } from "../parts/item.js";
import { deskOf } from "./desk.js";
import { useGuard, useKeys } from "./input.js";
import { Search } from "./search.js";
import { Waiting } from "./waiting.js";

export const OWNER = "owner";
const LABELS_BETWEEN_ADVICE = 10;
const KEPT = "Your answer is kept in this browser, and will be sent when the server is back.";

export function LabelView({ id, guest }) {
  const desk = deskOf(id, guest ?? OWNER);
  useLayoutEffect(() => desk.open(), [desk]);
  const { task, next, step, error } = useStore(desk);
  const { data: session } = useResource(!guest && task && `sessions/${id}?wait=false`, {
    version: `${Math.floor(task?.labels / LABELS_BETWEEN_ADVICE)} ${next?.reason}`,
  });

  if (error) return html`<${DeadEnd} error=${error} guest=${guest}>${step && KEPT}<//>`;
  return html`
    <${Frame} title=${task && titleOf(task)} view="label" session=${id} guest=${guest}>
      ${task && html`<${Loop} desk=${desk} session=${session} />`}
    <//>`;
}

/** Only the owner has the `session`. */
function Loop({ desk, session }) {
  const { task, next, step, done } = useStore(desk);
  const [searching, setSearching] = useState(false);
  const query = next?.query;
  const deliberate = useGuard(`${query?.id} ${searching}`);
  const card = useRef(null);
  // With the focus on the card, the up and down keys scroll it.
  useLayoutEffect(() => card.current.focus({ preventScroll: true }), []);
  useLayoutEffect(() => card.current.scrollTo(0, 0), [query?.id]);

  const answering = (act) => (event) =>
    deliberate(event) && desk.state.next?.query === query && query && act();
  const label = (value) => answering(() => desk.label(value));
  const skip = answering(() => desk.skip());
  const undo = (event) => isSingle(event) && desk.undo();
  const search = session?.pool_id && (() => setSearching(true));
  useKeys({ arrowleft: label(-1), arrowright: label(1), s: skip, z: undo, "/": search });

  const idle = !query || step !== null;
  return html`
    <div class="heading">
      <h1 class="clip"><bdi>${titleOf(task)}</bdi></h1>
      <p class="tally">${count(task.labels, "label")} by you</p>
    </div>
    <section class="card panel" ref=${card} tabindex="0" aria-label="The item" aria-live="polite" data-item=${query?.item_id}>
      ${
        query
          ? html`<${Item} key=${query.id} data=${query.data} columns=${task.columns} />`
          : next && html`<${Waiting} reason=${next.reason} session=${session} />`
      }
    </section>
    <div class="pair answers ${query ? "" : "resting"}">
      ${LABELS.map(
        (value) => html`
        <button class=${sideOf(value)} aria-disabled=${idle} onClick=${label(value)}
          aria-keyshortcuts=${value > 0 ? "ArrowRight" : "ArrowLeft"}>
          <bdi>${nameOf(task.classes, value)}</bdi><${Key}>${value > 0 ? "→" : "←"}<//>
        </button>`,
      )}
    </div>
    <div class="row tools">
      <button class="quiet" aria-disabled=${!done.length} aria-keyshortcuts="Z" onClick=${undo}><${Key}>Z<//>Undo</button>
      <button class="quiet" aria-disabled=${!query} aria-keyshortcuts="S" onClick=${skip}><${Key}>S<//>Skip</button>
      ${search && html`<button class="quiet" aria-keyshortcuts="/" onClick=${search}><${Key}>/<//>Search</button>`}
    </div>
    <div class="news">
      <p role="status"><${Status} desk=${desk} /></p>
      ${session && query && html`<${Hint} session=${session} search=${search} />`}
    </div>
    ${
      searching &&
      html`
      <${Search} desk=${desk} id=${session.id} shown=${query?.item_id} onClose=${() => setSearching(false)} />`
    }`;
}

const Key = ({ children }) => html`<kbd aria-hidden="true">${children}</kbd>`;

function Status({ desk }) {
  const { task, step, outcome } = useStore(desk);
  const { trouble } = useStore(connection);
  const named = (label) => html`<${ClassName} classes=${task.classes} label=${label} />`;
  if (step && trouble) return KEPT;
  if (step) return html`<span class="late" aria-hidden="true">Saving…</span>`;
  if (!outcome) return null;
  const { kind, body, of } = outcome.step;
  if (outcome.refusal?.status === 409) return "Not saved: that item was answered or taken back elsewhere.";
  if (outcome.refusal) return `Not ${kind === "undo" ? "undone" : "saved"}: ${outcome.refusal.message}`;
  if (kind === "undo")
    return of.label ? html`Took back ${named(of.label)}` : "Back at the item that you skipped";
  return kind === "skip" ? "Skipped" : html`Saved as ${named(body.label)}`;
}

function Hint({ session, search }) {
  const { stop, verdict } = session.advice;
  const { data } = useResource(stop && `sessions/${session.id}/audits`, { version: session.updated_at });
  if (stop && !data) return null;
  if (stop && data.audits[0]?.status === "running") return html`<p>The audit still needs answers.</p>`;
  if (stop)
    return html`<p>More labels would add little. <a href=${overviewOf(session.id)}>See the overview</a></p>`;
  return (
    verdict === "one_class" &&
    search &&
    html`
    <p>One class has hardly turned up. <button class="link" onClick=${search}>Search for an example</button></p>`
  );
}
