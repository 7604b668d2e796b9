// Starting an audit, following it, and reading what it found.
import { OWNER } from "../label/view.js";
import { download, post } from "../lib/api.js";
import { ago, count, number } from "../lib/format.js";
import { useResource } from "../lib/resource.js";
import { cardOf } from "../lib/route.js";
import { html } from "../lib/ui.js";
import { Action, Confirmed, Field, Form, Opens, Progress } from "../parts/controls.js";
import { Empty, Panel } from "./panel.js";
import { Rate } from "./rate.js";

const NONE_YET =
  "Not measured yet. The rows that the model asks about are the hard ones, so they cannot tell.";
const WAYS = {
  anyone: ["Anyone, once: measures agreement", {}],
  expert: ["Only me, taken as true: measures accuracy", { expert: OWNER }],
  three: ["Three people each: measures accuracy", { answers_per_item: 3 }],
};

export function Audits({ session, path, labels, version, changed }) {
  const resource = useResource(`${path}/audits`, { version });
  const [latest, ...earlier] = resource.data?.audits ?? [];
  const canStart = labels > 0 && resource.data && latest?.status !== "running";
  const show = (audit) => html`
    <${audit.status === "running" ? Running : Ended} audit=${audit} path="${path}/audits/${audit.id}"
      session=${session} changed=${changed} />`;
  return html`
    <${Panel} title="Audit" full about="How good the model is, on rows drawn at random." resource=${resource}
      tools=${canStart && html`<${Start} path=${path} changed=${changed} />`}>
      ${() => html`
        ${latest ? show(latest) : html`<${Empty}>${NONE_YET}<//>`}
        ${earlier.map(
          (audit) => html`
          <details key=${audit.id}>
            <summary><bdi>${audit.name}</bdi> · ${ago(audit.created_at)}</summary>
            <div class="stack">${show(audit)}</div>
          </details>`,
        )}`}
    <//>`;
}

function Start({ path, changed }) {
  const start = ({ size, way }) =>
    post(`${path}/audits`, { size: Number(size), ...WAYS[way][1] }).then(changed);
  return html`
    <${Opens} text="Start an audit" title="Start an audit">
      ${(close) => html`
        <${Form} submit="Start" run=${(fields) => start(fields).then(close)}>
          <p>The model is frozen as it is now. Random rows then come up among the cards, and look like any other.</p>
          <${Field} label="Rows to draw" name="size" type="number" required min="20" max="5000" defaultValue="200"
            hint="Four times the rows make the intervals half as wide." />
          <${Field} label="Who answers" name="way" options=${Object.entries(WAYS).map(([way, [text]]) => [way, text])} />
        <//>`}
    <//>`;
}

function Running({ audit, path, session, changed }) {
  const all = audit.answers + audit.answers_left;
  return html`
    <${Progress} text="${number(audit.answers)} of ${count(all, "answer")}" value=${audit.answers / (all || 1)} />
    <p class="faint">${audit.waiting_for} The figures appear at the end.</p>
    <div class="row">
      <a class="button" href=${cardOf(session.id)}>Answer now</a>
      <${Confirmed} text="Cancel the audit" class="quiet" title="Cancel this audit?" submit="End it now"
        run=${() => post(`${path}/cancel`).then(changed)}>
        <p>Its answers stay, but the rows that it did not reach will make its intervals wide.</p>
      <//>
    </div>`;
}

function Ended({ audit, path }) {
  const { result } = audit;
  if (!result) return html`<${Empty}>This audit ended with too few answers to tell anything.<//>`;
  const figures = [
    [result.basis === "agreement" ? "Agreement" : "Accuracy", result.accuracy],
    ["Precision", result.precision],
    ["Recall", result.recall],
  ];
  return html`
    <dl class="figures">
      ${figures.map(
        ([name, rate]) => html`
        <div><dt>${name}</dt><dd>${rate ? html`<${Rate} digits=${1} ...${rate} />` : html`<small>Unknown</small>`}</dd></div>`,
      )}
    </dl>
    <ul class="notes">${[result.measured, ...result.notes].map((note) => html`<li>${note}</li>`)}</ul>
    <div class="heading">
      <small>95% intervals from ${count(result.items, "row")}, for the model of ${count(audit.model_labels, "label")}</small>
      <${Action} run=${() => download(`${path}/model`, "audited-model.halfwise")}>Download that model<//>
    </div>`;
}
