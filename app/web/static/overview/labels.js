// Labels to look at again: those that the model doubts, and all of them from the newest back.
import { patch, remove, withParams } from "../lib/api.js";
import { ago, percent } from "../lib/format.js";
import { useResource } from "../lib/resource.js";
import { html, useState } from "../lib/ui.js";
import { Action, Opens, Pager } from "../parts/controls.js";
import { ClassName, Glimpse, Item, nameOf } from "../parts/item.js";
import { Empty, Panel } from "./panel.js";

const SHOWN = 5;
const WORTH_A_LOOK = 0.2; // the least chance of being wrong

export function Suspects({ session: { classes }, path, columns, version, changed }) {
  const resource = useResource(withParams(`${path}/suspects`, { limit: SHOWN }), { version });
  const settle = (suspect, label) => () =>
    patch(`${path}/labels/${suspect.id}`, { label, trusted: true }).then(changed);
  return html`
    <${Panel} title="Suspect labels" about="Most likely wrong. What you decide here counts as true." resource=${resource}>
      ${({ suspects }) => {
        const doubted = suspects.filter((suspect) => suspect.probability_wrong >= WORTH_A_LOOK);
        if (!doubted.length) return html`<${Empty}>No label looks wrong.<//>`;
        return html`
          <ul class="list labels">
            ${doubted.map(
              (suspect) => html`
              <${Row} key=${suspect.id} label=${suspect} classes=${classes} columns=${columns}
                remark="${percent(suspect.probability_wrong)} likely wrong">
                <${Action} run=${settle(suspect, suspect.label)}>Confirm<//>
                <${Change} label=${suspect} classes=${classes} run=${settle(suspect, -suspect.label)} />
              <//>`,
            )}
          </ul>`;
      }}
    <//>`;
}

export function History({ session: { classes }, path, columns, labels: total, version, changed }) {
  const [wanted, setOffset] = useState(0);
  const offset = wanted < total ? wanted : 0;
  const params = { limit: SHOWN, offset, newest_first: true, data: true };
  const resource = useResource(withParams(`${path}/labels`, params), { version });
  const flip = (label) => () => patch(`${path}/labels/${label.id}`, { label: -label.label }).then(changed);
  const takeBack = (label) => () => remove(`${path}/labels/${label.id}?next=false`).then(changed);
  return html`
    <${Panel} title="History" about="Every label that stands, the newest first." resource=${resource}>
      ${({ labels }) =>
        labels.length === 0
          ? html`<${Empty}>No labels yet.<//>`
          : html`
        <ul class="list labels">
          ${labels.map(
            (label) => html`
            <${Row} key=${label.id} label=${label} classes=${classes} columns=${columns}
              remark="${ago(label.created_at)}${label.trusted ? " · confirmed" : ""}">
              <${Change} label=${label} classes=${classes} class="quiet" run=${flip(label)} />
              <${Action} class="quiet" run=${takeBack(label)}>Take back<//>
            <//>`,
          )}
        </ul>
        <${Pager} offset=${offset} size=${SHOWN} total=${total} onMove=${setOffset} />`}
    <//>`;
}

function Change({ label, classes, ...action }) {
  const text = `Change to ${nameOf(classes, -label.label)}`;
  return html`<${Action} aria-label=${text} title=${text} ...${action}>Change<//>`;
}

function Row({ label, classes, columns, remark, children }) {
  const glimpse = html`<${Glimpse} id=${label.item_id} data=${label.data} columns=${columns} />`;
  return html`
    <li>
      <div class="entry">
        <${Opens} class="bare" text=${glimpse} title="Item ${label.item_id}" wide>
          ${() => html`<${Item} data=${label.data} columns=${columns} />`}
        <//>
        <small>
          <${ClassName} classes=${classes} label=${label.label} /> · <bdi>${label.annotator}</bdi> · ${remark}
        </small>
      </div>
      <div class="row">${children}</div>
    </li>`;
}
