// Finds items by their words or by an example, so that a rare class gets its first labels.
import { get, withParams } from "../lib/api.js";
import { count } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { html, useState } from "../lib/ui.js";
import { Action, Dialog, Field, Form } from "../parts/controls.js";
import { ClassName, Glimpse, Item, LABELS, nameOf, sideOf } from "../parts/item.js";

const MOST = 20;

/** `shown` is the id of the item on the card. */
export function Search({ desk, id, shown, onClose }) {
  const { task } = useStore(desk);
  const [found, setFound] = useState(null);
  const [given, setGiven] = useState(new Map());

  async function find(params) {
    const { items } = await get(withParams(`sessions/${id}/items`, { ...params, limit: MOST }));
    setFound({ items, ...params });
  }

  async function give(item, label) {
    if (await desk.offer(item.item_id, label)) setGiven((old) => new Map(old).set(item.item_id, label));
    else setGiven((old) => new Map(old).set(item.item_id, 0));
  }

  const likeShown =
    shown != null &&
    html`<${Action} class="quiet" run=${() => find({ like: shown })}>Similar to the card<//>`;
  return html`
    <${Dialog} title="Search for an example" wide onClose=${onClose}>
      <${Form} class="inline" submit="Search" beside=${likeShown} run=${find}>
        <${Field} label="Words that it would contain" name="words" required maxlength="1000" dir="auto" />
      <//>
      <p class="faint" role="status">${summary(found, nameOf(task.classes, 1))}</p>
      <ul class="list found">
        ${found?.items.map(
          (item) => html`
          <li key=${item.item_id}>
            <details>
              <summary><${Glimpse} id=${item.item_id} data=${item.data} columns=${task.columns} /></summary>
              <${Item} data=${item.data} columns=${task.columns} />
            </details>
            <div class="row">
              <${Answer} item=${item} classes=${task.classes} given=${given.get(item.item_id)} give=${give} />
              <${Action} class="quiet" run=${() => find({ like: item.item_id })}>More like this<//>
            </div>
          </li>`,
        )}
      </ul>
    <//>`;
}

function summary(found, positive) {
  if (!found) return `If “${positive}” is rare, one or two examples give the model a quick start.`;
  const { items, like } = found;
  if (like != null) return `The ${count(items.length, "item")} most like item ${like}`;
  if (!items.length) return "No item has all those words in its texts or categories. Try fewer.";
  return `${items.length < MOST ? "Found" : "The first"} ${count(items.length, "item")}`;
}

/** `given` is 0 for a label that the server did not take. */
function Answer({ item, classes, given, give }) {
  if (given)
    return html`<span role="status">Saved as <${ClassName} classes=${classes} label=${given} /></span>`;
  if (item.labelled) return html`<small>Has a label</small>`;
  return html`
    ${LABELS.map(
      (label) => html`
      <${Action} class="clip ${sideOf(label)}" run=${() => give(item, label)}><bdi>${nameOf(classes, label)}</bdi><//>`,
    )}
    ${given === 0 && html`<small role="alert">Not saved</small>`}`;
}
