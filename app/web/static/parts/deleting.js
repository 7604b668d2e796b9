import { remove } from "../lib/api.js";
import { titleOf } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Confirmed } from "./controls.js";

/** A pool that a session still uses stays. */
export const removeIfUnused = (poolId) =>
  remove(`pools/${poolId}`).catch((error) => {
    if (error.status !== 409) throw error;
  });

export function DeleteSession({ session, onDeleted, ...button }) {
  async function run(fields) {
    await remove(`sessions/${session.id}`);
    if (fields.rows) await removeIfUnused(session.pool_id);
    onDeleted();
  }
  return html`
    <${Confirmed} text="Delete" title="Delete this session?" submit="Delete for good" run=${run} ...${button}>
      <p><strong><bdi>${titleOf(session)}</bdi></strong> goes with all its labels, its model and its links.</p>
      ${
        session.pool_id &&
        html`
        <label class="tick">
          <input type="checkbox" name="rows" defaultChecked />
          Delete the uploaded rows too, unless another session uses them
        </label>`
      }
    <//>`;
}
