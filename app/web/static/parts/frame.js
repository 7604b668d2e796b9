// What surrounds every view: the bar on top, and word of trouble.
import { connection, token } from "../lib/api.js";
import { cardOf, HOME, overviewOf } from "../lib/route.js";
import { useStore } from "../lib/store.js";
import { html, useLayoutEffect, useRef } from "../lib/ui.js";
import { Failure } from "./controls.js";

/** `session` is the id of the one that is open. A `guest` has a link, and so nowhere else to go. */
export function Frame({ title, view, session, guest, children }) {
  const { trouble } = useStore(connection);
  const main = useRef(null);
  useLayoutEffect(() => void (document.title = title ? `${title} · Halfwise` : "Halfwise"), [title]);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    if (!main.current.contains(document.activeElement)) main.current.focus({ preventScroll: true });
  }, []);

  const brand = html`<img src="page/icon.svg" alt="" width="24" height="24" /><span>Halfwise</span>`;
  const tab = (name, href, text) =>
    html`<a href=${href} aria-current=${view === name ? "page" : null}>${text}</a>`;
  return html`
    <div class="frame ${view}-view">
      <header class="bar">
        ${guest ? html`<span class="brand">${brand}</span>` : html`<a class="brand" href=${HOME}>${brand}</a>`}
        ${
          session &&
          !guest &&
          html`
          <nav class="tabs" aria-label="Session">
            ${tab("label", cardOf(session), "Label")} ${tab("overview", overviewOf(session), "Overview")}
          </nav>`
        }
        <div class="who">
          ${guest && html`<bdi class="clip">${guest}</bdi>`}
          ${token.get() && html`<button class="quiet" onClick=${signOut}>Sign out</button>`}
        </div>
        <div class="toasts">
          <div role="status">${trouble && html`<p class="toast">${trouble} Trying again…</p>`}</div>
          <${Failure} />
        </div>
      </header>
      <main ref=${main} tabindex="-1">${children}</main>
    </div>`;
}

function signOut() {
  token.set(null);
  location.reload();
}

export function DeadEnd({ error, guest, children }) {
  const gone = error.status === 404;
  const title = gone ? "This is not here" : "Something went wrong";
  return html`
    <${Frame} title=${title} view="narrow" guest=${guest}>
      <div class="panel stack">
        <h1>${title}</h1>
        <p>${gone ? "It may have been deleted, or the address may be wrong." : error.message} ${children}</p>
        <div class="row">
          ${!gone && html`<button onClick=${() => location.reload()}>Try again</button>`}
          ${!guest && gone && html`<a class="button" href=${HOME}>All sessions</a>`}
        </div>
      </div>
    <//>`;
}
