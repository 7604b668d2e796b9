import { percent } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Problem, Progress } from "./controls.js";

/** How far a pool's preparation is. Nothing, once it is ready. */
export function Preparation({ pool }) {
  if (pool?.status === "failed")
    return html`<${Problem} text="The file could not be prepared. ${pool.error}" />`;
  return (
    pool?.status === "preparing" &&
    html`
    <${Progress} text="${pool.stage || "Waiting to start"}… ${percent(pool.progress)}" value=${pool.progress} />`
  );
}
