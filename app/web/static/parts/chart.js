// A uPlot chart that follows its container's width and the colour scheme.
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import uPlot from "../vendor/uplot.js";

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** A canvas knows nothing of the style sheet's variables. */
export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** `options` is a function that gives uPlot's. `summary` says in words what the chart shows. */
export function Chart({ options, data, summary, height = 260 }) {
  const box = useRef(null);
  const plot = useRef(null);
  const [dark, setDark] = useState(darkScheme.matches);

  useLayoutEffect(() => {
    const size = () => ({ width: box.current?.clientWidth ?? 0, height });
    const chart = (plot.current = new uPlot(
      { ...size(), legend: { show: false }, ...options() },
      data,
      box.current,
    ));
    const observer = new ResizeObserver(() => chart.setSize(size()));
    const recolour = () => setDark(darkScheme.matches);
    observer.observe(box.current);
    darkScheme.addEventListener("change", recolour);
    return () => {
      darkScheme.removeEventListener("change", recolour);
      observer.disconnect();
      chart.destroy();
    };
  }, [dark, data.length]);
  useLayoutEffect(() => plot.current.setData(data), [data]);

  return html`<div class="chart" ref=${box} role="img" aria-label=${summary} />`;
}
