import { html, useId } from "../lib/ui.js";
import { Problem } from "../parts/controls.js";

/** With a `resource`, `children` is a function of its data, and one panel's failure spares the others. */
export function Panel({ title, about, tools, resource, full, children }) {
  const id = useId();
  const loading = resource !== undefined && !resource.data && !resource.error;
  return html`
    <section class="panel stack ${full ? "full" : ""}" aria-labelledby=${id} aria-busy=${loading}>
      <div class="heading">
        <div><h2 id=${id}>${title}</h2>${about && html`<p class="faint">${about}</p>`}</div>
        ${tools}
      </div>
      ${resource ? html`<${Loaded} resource=${resource} show=${children} />` : children}
    </section>`;
}

function Loaded({ resource: { data, error, reload }, show }) {
  if (data) return show(data);
  if (!error) return html`<${Empty}><span class="late">Loading…</span><//>`;
  // A conflict is a state of the session, such as having no model yet, and no fault.
  if (error.status === 409) return html`<${Empty}>${error.message}<//>`;
  return html`<${Problem} text=${error.message} /><div><button onClick=${reload}>Try again</button></div>`;
}

export const Empty = ({ children }) => html`<p class="empty">${children}</p>`;
