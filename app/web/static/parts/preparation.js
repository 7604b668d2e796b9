import { percent } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Problem, Progress } from "./controls.js";

/** How far a pool's preparation is. Nothing, once it is ready. */
export function Preparation({ pool }) {
  if (!pool || pool.status === "ready") return null;
  if (pool.error) return html`<${Problem} text="The file could not be prepared. ${pool.error}" />`;
  if (!pool.progress) return html`<${Progress} text="${pool.stage || "Waiting"}…" />`;
  return html`<${Progress} text="${pool.stage}… ${percent(pool.progress)}" value=${pool.progress} />`;
}
