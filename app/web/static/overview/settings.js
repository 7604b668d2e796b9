import { patch } from "../lib/api.js";
import { go, HOME } from "../lib/route.js";
import { html } from "../lib/ui.js";
import { Field, Form, Opens } from "../parts/controls.js";
import { DeleteSession } from "../parts/deleting.js";

export function Settings({ session, path, changed }) {
  const save = ({ name, budget }) =>
    patch(path, { name, budget: budget ? Number(budget) : null }).then(changed);
  return html`
    <div class="row">
      <${Opens} text="Settings" title="Settings" class="quiet">
        ${(close) => html`
          <${Form} submit="Save" run=${(fields) => save(fields).then(close)}>
            <${Field} label="Name of the session" name="name" maxlength="200" dir="auto" defaultValue=${session.name} />
            <${Field} label="Most labels to ask for" name="budget" type="number" min="1" placeholder="No limit"
              defaultValue=${session.budget ?? ""} />
          <//>`}
      <//>
      <${DeleteSession} session=${session} class="quiet" onDeleted=${() => go(HOME, { replace: true })} />
    </div>`;
}
