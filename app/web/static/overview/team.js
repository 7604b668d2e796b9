// Who has labelled, and how often each is wrong.
import { patch } from "../lib/api.js";
import { count } from "../lib/format.js";
import { useResource } from "../lib/resource.js";
import { html, useState } from "../lib/ui.js";
import { Action, Pager } from "../parts/controls.js";
import { Empty, Panel } from "./panel.js";
import { Rate } from "./rate.js";

const SHOWN = 6;

export function Team({ path, version, changed }) {
  const resource = useResource(`${path}/annotators`, { version });
  const [offset, setOffset] = useState(0);
  const toggle = ({ name, excluded }) =>
    patch(`${path}/annotators`, { name, excluded: !excluded }).then(changed);
  const about = "How often each is wrong, as estimated on the hard items that they get.";
  return html`
    <${Panel} title="Annotators" about=${about} resource=${resource}>
      ${({ annotators }) => {
        if (!annotators.length) return html`<${Empty}>Nobody has labelled yet.<//>`;
        const most = annotators.some((each) => each.error_interval?.[1] > 0.5) ? 1 : 0.5;
        const shown = annotators.toSorted((a, b) => b.labels - a.labels).slice(offset, offset + SHOWN);
        return html`
          <ul class="list team">
            ${shown.map((each) => html`<${Annotator} key=${each.name} annotator=${each} most=${most} toggle=${toggle} />`)}
          </ul>
          <${Pager} offset=${offset} size=${SHOWN} total=${annotators.length} onMove=${setOffset} />`;
      }}
    <//>`;
}

function Annotator({ annotator, most, toggle }) {
  const { name, labels, skips, excluded, error_rate, error_interval } = annotator;
  const verb = excluded ? "Include" : "Exclude";
  return html`
    <li>
      <div class="entry">
        <strong class="clip"><bdi>${name}</bdi></strong>
        <small>${count(labels, "label")}${skips > 0 && ` · ${count(skips, "skip")}`}</small>
      </div>
      ${
        error_rate == null
          ? html`<small class="rate">${excluded ? "Excluded from the model" : "No estimate"}</small>`
          : html`<${Rate} value=${error_rate} low=${error_interval[0]} high=${error_interval[1]} most=${most} />`
      }
      <${Action} class="quiet" aria-label="${verb} ${name}" run=${() => toggle(annotator)}>${verb}<//>
    </li>`;
}
