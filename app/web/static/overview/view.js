// How a session stands, and all that its owner can do with it.
import { count, titleOf } from "../lib/format.js";
import { usePool, useResource } from "../lib/resource.js";
import { html, useState } from "../lib/ui.js";
import { DeadEnd, Frame } from "../parts/frame.js";
import { Preparation } from "../parts/preparation.js";
import { Audits } from "./audits.js";
import { Curve } from "./curve.js";
import { Exports } from "./exports.js";
import { History, Suspects } from "./labels.js";
import { Links } from "./links.js";
import { Oracle } from "./oracle.js";
import { Picture } from "./picture.js";
import { Settings } from "./settings.js";
import { Standing } from "./standing.js";
import { Team } from "./team.js";

export function Overview({ id }) {
  const path = `sessions/${id}`;
  const [changes, setChanges] = useState(0);
  const again = (session) => (session.advice.verdict === "pending" || session.refitted !== null ? 700 : 5000);
  const { data: session, error } = useResource(`${path}?wait=false`, { version: changes, again });
  const { data: task } = useResource(`${path}/task`);
  const { data: pool } = usePool(session?.pool_id);
  if (error) return html`<${DeadEnd} error=${error} />`;

  // What each panel gets. It reads its part anew when `version` changes, and calls `changed` after a write.
  const shared = session &&
    task && {
      session,
      path,
      columns: task.columns,
      labels: session.labels_used + session.labels_imported,
      version: session.updated_at,
      changed: () => setChanges((old) => old + 1),
    };
  return html`
    <${Frame} title=${session && titleOf(session)} view="overview" session=${id}>
      ${
        shared &&
        html`
        <div class="heading title full">
          <div>
            <h1><bdi>${titleOf(session)}</bdi></h1>
            <p class="faint"><${Source} session=${session} pool=${pool} /></p>
          </div>
          <${Settings} ...${shared} />
        </div>
        ${(pool?.status === "ready" || session.source) && html`<${Panels} shared=${shared} pool=${pool} />`}
        ${pool && pool.status !== "ready" && html`<div class="panel full"><${Preparation} pool=${pool} /></div>`}`
      }
    <//>`;
}

function Source({ session, pool }) {
  if (session.source) return `Synthetic points in ${session.source.dimension} dimensions`;
  return pool && html`<bdi>${pool.name}</bdi> · ${count(pool.rows, "row")}`;
}

const Panels = ({ shared, pool }) => html`
  <${Standing} ...${shared}>
    ${(pool?.truth_column || shared.session.source) && html`<${Oracle} ...${shared} />`}
  <//>
  <${Picture} ...${shared} />
  <${Curve} ...${shared} />
  <${Audits} ...${shared} />
  <${Suspects} ...${shared} />
  <${History} ...${shared} />
  <${Team} ...${shared} />
  <${Links} ...${shared} />
  <${Exports} ...${shared} />`;
