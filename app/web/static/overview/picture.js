// The pool as the model sees it: the boundary down the middle, and around it the band of doubt.
import { count, percent } from "../lib/format.js";
import { useResource } from "../lib/resource.js";
import { html, useMemo, useRef } from "../lib/ui.js";
import { Chart, colour } from "../parts/chart.js";
import { ClassName, LABELS, sideOf } from "../parts/item.js";
import { Empty, Panel } from "./panel.js";

const TITLE = "The pool, as the model sees it";

export function Picture({ session, path, labels, version }) {
  const resource = useResource(labels > 0 && `${path}/picture`, { version });
  const about = resource.data
    ? `The band of doubt holds ${percent(resource.data.in_band)} of the items.`
    : "The boundary, and around it a band of doubt that shrinks.";
  if (!labels) {
    return html`<${Panel} title=${TITLE} about=${about}><${Empty}>It appears with the first label.<//><//>`;
  }
  return html`
    <${Panel} title=${TITLE} about=${about} resource=${resource}>
      ${(picture) => html`<${Scatter} picture=${picture} classes=${session.classes} />`}
    <//>`;
}

function Scatter({ picture, classes }) {
  const band = useRef(0);
  band.current = picture.band;
  const data = useMemo(() => seriesOf(picture), [picture]);
  const summary = `Items on both sides of the boundary after ${count(picture.labels, "label")}`;
  return html`
    <${Chart} data=${data} options=${() => optionsFor(band)} summary=${summary} />
    <div class="legend">
      ${LABELS.map((label) => html`<${ClassName} classes=${classes} label=${label} />`)}
      <span class="swatch answered">labelled</span>
      <span class="swatch band">band</span>
    </div>`;
}

/** uPlot wants one rising x for all series. They are the sample on each side, then the labels of each class. */
function seriesOf({ sample, labelled }) {
  const reach = extent(sample);
  const dotsOf = (dots, seriesAt) =>
    dots.across.map((x, at) => ({
      x: clamp(x, reach.x),
      y: clamp(dots.along[at], reach.y),
      series: seriesAt(at),
    }));
  const dots = [
    ...dotsOf(sample, (at) => +(sample.across[at] > 0)),
    ...dotsOf(labelled, (at) => 2 + (labelled.labels[at] > 0)),
  ].sort((a, b) => a.x - b.x);
  const ys = [0, 1, 2, 3].map((series) => dots.map((dot) => (dot.series === series ? dot.y : null)));
  return [dots.map((dot) => dot.x), ...ys];
}

/** A few far items would squeeze the rest together, so they are drawn at the edge. */
function extent({ across, along }) {
  const of = (values) => {
    const sorted = values.toSorted((a, b) => a - b);
    const tail = Math.floor(0.01 * sorted.length);
    return [Math.min(sorted[tail], 0) - 0.4, Math.max(sorted.at(-1 - tail), 0) + 0.4];
  };
  return { x: of(across), y: of(along) };
}

const clamp = (value, [low, high]) => Math.min(Math.max(value, low), high);

function optionsFor(band) {
  const range = (_, low, high) => [Math.min(low, -1) - 0.15, Math.max(high, 1) + 0.15];
  const dots = (size, fill) => ({ paths: () => null, points: { show: true, size, fill, width: 0 } });
  const sides = LABELS.map((label) => colour(sideOf(label)));
  return {
    cursor: { show: false },
    padding: [0, 0, 0, 0],
    scales: { x: { time: false, range }, y: { range } },
    axes: [{ show: false }, { show: false }],
    series: [{}, ...sides.map((side) => dots(4, `${side}55`)), ...sides.map((side) => dots(6, side))],
    hooks: { drawClear: [(plot) => drawBand(plot, band.current)] },
  };
}

function drawBand(plot, band) {
  const { ctx, bbox } = plot;
  const [left, middle, right] = [-band, 0, band].map((x) => plot.valToPos(x, "x", true));
  ctx.save();
  ctx.fillStyle = colour("band");
  ctx.fillRect(left, bbox.top, right - left, bbox.height);
  ctx.fillStyle = colour("ink");
  ctx.fillRect(middle - devicePixelRatio / 2, bbox.top, devicePixelRatio, bbox.height);
  ctx.restore();
}
