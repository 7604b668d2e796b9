// Results out, and labels in.
import { download, upload } from "../lib/api.js";
import { count } from "../lib/format.js";
import { html, useState } from "../lib/ui.js";
import { Action, FileAction } from "../parts/controls.js";
import { Panel } from "./panel.js";

const tables = (name) => ({
  CSV: [`exports/${name}?format=csv`, `${name}.csv`],
  Parquet: [`exports/${name}?format=parquet`, `${name}.parquet`],
});

// Each file is its path under the session, and the name to save it by.
const EXPORTS = [
  {
    name: "Predictions",
    about: "Every row, with its class",
    files: tables("predictions"),
    needs: ["pool", "labels"],
  },
  { name: "Labels", about: "Every answer, and who gave it", files: tables("labels"), needs: [] },
  {
    name: "Model",
    about: "To sort new rows",
    files: { Download: ["model/file", "model.halfwise"] },
    needs: ["labels"],
  },
  {
    name: "Report",
    about: "One page to pass on",
    files: { Download: ["report", "report.html"] },
    needs: ["labels"],
  },
  {
    name: "Backup",
    about: "The session with its rows",
    files: { Download: ["backup", "backup.zip"] },
    needs: [],
  },
];

export function Exports({ session, path, labels, changed }) {
  const [imported, setImported] = useState(null);
  const has = { pool: session.pool_id, labels };

  async function bringIn(file) {
    setImported(await upload(`${path}/imports`, { file }));
    changed();
  }

  return html`
    <${Panel} title="Exports" full>
      <ul class="list exports">
        ${EXPORTS.map(
          ({ name, about, files, needs }) => html`
          <li>
            <div class="entry"><strong>${name}</strong><small>${about}</small></div>
            <div class="row">
              ${Object.entries(files).map(
                ([text, [where, filename]]) => html`
                <${Action} aria-label="${name}: ${text}" disabled=${!needs.every((need) => has[need])}
                  run=${() => download(`${path}/${where}`, filename)}>${text}<//>`,
              )}
            </div>
          </li>`,
        )}
        ${
          session.pool_id &&
          html`
          <li>
            <div class="entry">
              <strong>Labels from elsewhere</strong>
              <small role="status">${imported ? outcome(imported) : "A file with the columns id and label"}</small>
            </div>
            <${FileAction} run=${bringIn}>Import<//>
          </li>`
        }
      </ul>
    <//>`;
}

function outcome({ imported, already_there, unknown_ids, notes }) {
  const there = already_there ? [`Already there: ${already_there}.`] : [];
  const unknown = unknown_ids.length
    ? [`Unknown ids: ${unknown_ids.slice(0, 3).join(", ")}${unknown_ids.length > 3 ? "…" : "."}`]
    : [];
  return [`Imported ${count(imported, "label")}.`, ...there, ...unknown, ...notes].join(" ");
}
