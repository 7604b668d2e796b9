// Shows an item: its picture or its texts first, and then its other cells.
import { html, useState } from "../lib/ui.js";

const PIXEL = /^pixel_(\d{1,2})_(\d{1,2})$/;
const SHORT_TEXT = 280; // characters that are set large
const LONG_CELL = 100; // characters past which any cell is set as a text
const FEW_CELLS = 24;
const MOST_CELLS = 120; // The rest is folded, since drawing thousands would hold up every card.

/** Sorts the cells by how they are shown. A column that holds the answer is left out. */
function arrange(data, columns) {
  const parts = { pixels: [], texts: [], cells: [], aside: [] };
  if (!columns.length)
    parts.cells = data.x.map((value, place) => ({ name: `x${place}`, text: value.toFixed(3) }));
  const isPicture = columns.filter(({ name }) => PIXEL.test(name)).length >= 16;
  for (const { name, kind, looks_like_answer } of columns) {
    const value = data[name];
    const cell = { name, value, text: Array.isArray(value) ? value.join(", ") : String(value ?? "") };
    if (kind === "ignored" && looks_like_answer) continue;
    if (isPicture && PIXEL.test(name)) parts.pixels.push(cell);
    else if (["ignored", "id", "embedding"].includes(kind)) parts.aside.push(cell);
    else if (kind === "text" || cell.text.length > LONG_CELL) parts.texts.push(cell);
    else parts.cells.push(cell);
  }
  if (parts.texts.some(({ text }) => text.trim()))
    parts.texts = parts.texts.filter(({ text }) => text.trim());
  // Beside an embedding, the columns that the model ignores may be all that a person can read.
  if (!parts.pixels.length && !parts.texts.length && !parts.cells.length) {
    const readable = parts.aside.filter(
      ({ name }) => columns.find((each) => each.name === name).kind === "ignored",
    );
    return readable.length
      ? { ...parts, texts: readable, aside: [] }
      : { ...parts, cells: parts.aside, aside: [] };
  }
  return { ...parts, aside: parts.aside.filter(({ text }) => text) };
}

export function Item({ data, columns }) {
  const { pixels, texts, cells, aside } = arrange(data, columns);
  const folded = [...cells.slice(MOST_CELLS), ...aside];
  const alone = texts.length === 1;
  const short = alone && texts[0].text.length <= SHORT_TEXT;
  return html`
    <div class="item">
      ${pixels.length > 0 && html`<${Pixels} pixels=${pixels} />`}
      ${texts.map(
        ({ name, text }, place) => html`
        <div class="text ${short ? "short" : ""} ${!alone && !place && text.length <= SHORT_TEXT ? "lead" : ""}">
          ${(!alone || cells.length > 0) && html`<small><bdi>${name}</bdi></small>`}
          <p dir="auto">${text.trim() || html`<${Blank} />`}</p>
        </div>`,
      )}
      ${cells.length > 0 && html`<${Cells} cells=${cells.slice(0, MOST_CELLS)} />`}
      ${folded.length > 0 && html`<${Folded} cells=${folded} />`}
    </div>`;
}

function Folded({ cells }) {
  const [open, setOpen] = useState(false);
  return html`
    <details onToggle=${(event) => setOpen(event.target.open)}>
      <summary>Other columns</summary>
      ${open && html`<${Cells} cells=${cells} />`}
    </details>`;
}

const Blank = () => html`<span class="faint">empty</span>`;

// Zeros are faint, so that in a wide row the eye finds what is there.
const Cells = ({ cells }) => html`
  <dl class="cells ${cells.length > FEW_CELLS ? "many" : ""}">
    ${cells.map(
      ({ name, value, text }) => html`
      <div class=${value === 0 && cells.length > FEW_CELLS ? "zero" : ""}>
        <dt><bdi>${name}</bdi></dt>
        <dd><bdi>${text ? shortened(value, text) : html`<${Blank} />`}</bdi></dd>
      </div>`,
    )}
  </dl>`;

/** A float's last digits are noise to a reader. */
const shortened = (value, text) =>
  typeof value === "number" && /\.\d{7}/.test(text) && Math.abs(value) < 1e6
    ? String(+value.toPrecision(7))
    : text;

function Pixels({ pixels }) {
  const dots = pixels.map(({ name, value }) => [
    ...name.match(PIXEL).slice(1).map(Number),
    Number(value) || 0,
  ]);
  const [height, width, darkest] = [0, 1, 2].map((axis) => Math.max(...dots.map((dot) => dot[axis])));
  return html`
    <svg class="pixels" role="img" aria-label="The item as a picture" viewBox="0 0 ${width + 1} ${height + 1}">
      ${dots.map(([y, x, ink]) => ink > 0 && html`<rect x=${x} y=${y} width="1" height="1" opacity=${ink / darkest} />`)}
    </svg>`;
}

/** An item in a line or two, for a list. */
export function Glimpse({ data, columns, id }) {
  const { pixels, texts, cells } = arrange(data, columns);
  if (pixels.length)
    return html`<span class="glimpse"><${Pixels} pixels=${pixels} /><span>Item ${id}</span></span>`;
  const said = cells.filter(({ value, text }) => text && value !== 0).slice(0, 12);
  const parts = [
    ...texts.map(({ text }) => text),
    ...said.map((c) => `${c.name} ${shortened(c.value, c.text)}`),
  ];
  const text = parts.filter(Boolean).join(" · ").slice(0, 400);
  return html`<span class="glimpse"><span dir="auto">${text || `Item ${id}`}</span></span>`;
}

/** The name of a class, with its colour. */
export const ClassName = ({ classes, label }) => html`
  <span class="class-name ${sideOf(label)}"><bdi>${nameOf(classes, label)}</bdi></span>`;

export const LABELS = [-1, 1];
export const nameOf = (classes, label) => classes[label > 0 ? 1 : 0];
export const sideOf = (label) => (label > 0 ? "positive" : "negative");
