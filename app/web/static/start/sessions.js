// The sessions on this server, and the uploads that have none yet.
import { remove, upload, withParams } from "../lib/api.js";
import { ago, count, titleOf } from "../lib/format.js";
import { useResource } from "../lib/resource.js";
import { cardOf, go, overviewOf, setupOf } from "../lib/route.js";
import { html, useState } from "../lib/ui.js";
import { Confirmed, FileAction, Pager, Problem } from "../parts/controls.js";
import { DeleteSession } from "../parts/deleting.js";

const MOST = 10_000; // what the API gives at once
const SHOWN = 10;

export function Sessions() {
  const sessions = useResource(withParams("sessions", { limit: MOST }));
  const pools = useResource(withParams("pools", { limit: 100 }));
  const [wanted, setOffset] = useState(0);
  const reload = () => [sessions, pools].forEach((resource) => resource.reload());
  const restore = async (file) => go(overviewOf((await upload("restore", { file })).id));

  const used = new Set(sessions.data?.sessions.map((session) => session.pool_id));
  const rows = sessions.data &&
    pools.data && [
      ...sessions.data.sessions.map(
        (session) => html`<${Session} key=${session.id} session=${session} onDeleted=${reload} />`,
      ),
      ...pools.data.pools
        .filter((pool) => !used.has(pool.id))
        .map((pool) => html`<${Upload} key=${pool.id} pool=${pool} onDeleted=${reload} />`),
    ];
  const offset = wanted < rows?.length ? wanted : 0;
  return html`
    <section class="stack" aria-labelledby="sessions">
      <div class="heading">
        <h2 id="sessions">Sessions</h2>
        <${FileAction} run=${restore}>Restore a backup<//>
      </div>
      <${Problem} text=${(sessions.error ?? pools.error)?.message} />
      ${rows?.length === 0 && html`<p class="faint">None yet. Each file that you label will be listed here.</p>`}
      ${rows?.length > 0 && html`<ul class="panel list">${rows.slice(offset, offset + SHOWN)}</ul>`}
      <${Pager} offset=${offset} size=${SHOWN} total=${rows?.length} onMove=${setOffset} />
    </section>`;
}

const Session = ({ session, onDeleted }) => html`
  <li>
    <a class="entry" href=${overviewOf(session.id)}>
      <strong class="clip"><bdi>${titleOf(session)}</bdi></strong>
      <small>${count(session.labels_used, "label")} · ${ago(session.updated_at)}</small>
    </a>
    <div class="row">
      <a class="button" href=${cardOf(session.id)} aria-label="Label ${titleOf(session)}">Label</a>
      <${DeleteSession} session=${session} onDeleted=${onDeleted} class="quiet" aria-label="Delete ${titleOf(session)}" />
    </div>
  </li>`;

const Upload = ({ pool, onDeleted }) => html`
  <li>
    <div class="entry">
      <strong class="clip"><bdi>${pool.name}</bdi></strong>
      <small>${count(pool.rows, "row")} · not begun</small>
    </div>
    <div class="row">
      <a class="button" href=${setupOf(pool.id)} aria-label="Set up ${pool.name}">Set up</a>
      <${Confirmed} text="Delete" class="quiet" aria-label="Delete ${pool.name}" title="Delete this upload?"
        submit="Delete for good" run=${() => remove(`pools/${pool.id}`).then(onDeleted)}>
        <p>The server forgets the rows of <strong><bdi>${pool.name}</bdi></strong>.</p>
      <//>
    </div>
  </li>`;
