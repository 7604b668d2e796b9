// How the model has settled and, where a simulated oracle knows the truth, how often it is wrong.
import { count, number, percent } from "../lib/format.js";
import { useResource } from "../lib/resource.js";
import { html, useMemo, useState } from "../lib/ui.js";
import { Chart, colour } from "../parts/chart.js";
import { Empty, Panel } from "./panel.js";
import uPlot from "../vendor/uplot.js";

export function Curve({ path, version }) {
  const progress = useResource(`${path}/progress`, { version, again: ({ complete }) => !complete && 700 });
  const { data: simulated } = useResource(`${path}/simulations`, { version });
  return html`
    <${Panel} title="Progress" about="The model has settled once few of its predictions change." resource=${progress}>
      ${({ points, complete }) =>
        points.length < 2 && !(simulated?.curve.length > 1)
          ? html`<${Empty}>${complete ? "The curve appears after a few dozen labels." : "Working out the curve…"}<//>`
          : html`<${Lines} points=${points} errors=${simulated?.curve} />`}
    <//>`;
}

function Lines({ points, errors }) {
  const [pointed, setPointed] = useState(null);
  const data = useMemo(() => {
    const table = (rows, field) => [rows.map((row) => row.labels), rows.map((row) => row[field])];
    return uPlot.join([table(points, "changed"), ...(errors?.length ? [table(errors, "error")] : [])]);
  }, [points, errors]);

  const at = Math.min(pointed ?? Infinity, data[0].length - 1);
  const valueOf = (series) => data[series]?.slice(0, at + 1).findLast((value) => value != null);
  const figure = (series) => valueOf(series) != null && html`<strong>${percent(valueOf(series), 1)}</strong>`;
  return html`
    <${Chart} data=${data} options=${() => optionsFor(data.length, setPointed)}
      summary="A curve over ${count(data[0].at(-1), "label")}. Its last values follow." />
    <div class="legend">
      <span class="swatch changed">changed since half the labels ${figure(1)}</span>
      ${data[2] && html`<span class="swatch error">wrong, by the simulation's truth ${figure(2)}</span>`}
    </div>`;
}

function optionsFor(length, onPoint) {
  const axis = { stroke: colour("faint"), font: "12px Inter, sans-serif", ticks: { show: false } };
  const line = (name) => ({ stroke: colour(name), width: 2, spanGaps: true, points: { show: false } });
  return {
    cursor: { y: false, drag: { x: false } },
    padding: [8, 16, 0, 0],
    scales: {
      x: { time: false, range: (_, __, high) => [0, high] },
      y: { range: (_, __, high) => [0, 1.1 * high || 0.1] },
    },
    axes: [
      {
        ...axis,
        size: 26,
        space: 80,
        grid: { show: false },
        values: (_, ticks) => ticks.map((tick, place) => (place === 1 ? count(tick, "label") : number(tick))),
      },
      {
        ...axis,
        size: 46,
        space: 44,
        grid: { stroke: colour("line"), width: 1 },
        values: (_, ticks) => ticks.map((tick) => `${+(100 * tick).toFixed(2)}%`),
      },
    ],
    series: [{}, line("ink"), line("good")].slice(0, length),
    hooks: { setCursor: [(plot) => onPoint(plot.cursor.idx)] },
  };
}
