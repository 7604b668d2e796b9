// A file's columns with their roles, and a word about those that look like the answer.
import { html, useState } from "../lib/ui.js";
import { Field, Pager, Select } from "../parts/controls.js";
import { isFeature, ROLES } from "./roles.js";

const SHOWN = 100;

/** Each of `columns` has its `role` as it stands, and `onRole(column, role)` changes that. */
export function Columns({ columns, onRole }) {
  const [offset, setOffset] = useState(0);
  return html`
    <table class="columns">
      <thead><tr><th scope="col">Column</th><th scope="col">Sample values</th><th scope="col">Role</th></tr></thead>
      <tbody>
        ${columns.slice(offset, offset + SHOWN).map(
          (column) => html`
          <tr key=${column.name} class=${isFeature(column.role) ? "" : "unused"}>
            <th scope="row">
              <bdi>${column.name}</bdi> ${column.looks_like_answer && html`<span class="badge">answer?</span>`}
            </th>
            <td><div class="samples">${column.samples.map((sample) => html`<bdi class="clip">${sample}</bdi>`)}</div></td>
            <td>
              <${Select} aria-label="Role of ${column.name}" options=${ROLES} value=${column.role}
                onChange=${(event) => onRole(column, event.target.value)} />
            </td>
          </tr>`,
        )}
      </tbody>
    </table>
    <${Pager} offset=${offset} size=${SHOWN} total=${columns.length} onMove=${setOffset} />`;
}

export function LikelyAnswer({ column, onRole }) {
  const asFeature = isFeature(column.kind) ? column.kind : "category";
  const options = [
    ["ignored", "Leave it out"],
    ["label_column", "Start from its labels"],
    ["truth_column", "Let a simulated oracle answer from it"],
    [isFeature(column.role) ? column.role : asFeature, "Learn from it: new rows will have it"],
  ];
  return html`
    <div class="callout stack">
      <p>
        <strong>The column “<bdi>${column.name}</bdi>” looks like the answer itself.</strong>
        ${" "}A model that can see the answer learns nothing else.
      </p>
      <${Field} label="What to do with it" options=${options} value=${column.role}
        onChange=${(event) => onRole(column, event.target.value)} />
    </div>`;
}
