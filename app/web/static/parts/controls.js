// Buttons, forms and dialogs that talk to the server.
import { isSingle } from "../lib/presses.js";
import { address } from "../lib/route.js";
import { Store, useStore } from "../lib/store.js";
import { html, useId, useLayoutEffect, useRef, useState } from "../lib/ui.js";

const failure = new Store({ message: null });
address.subscribe(() => failure.set({ message: null }));

/** `[run, busy]`. It does one piece of work at a time, and shows why that failed. */
export function useWork(showError = (message) => failure.set({ message })) {
  const [busy, setBusy] = useState(false);
  const running = useRef(false);
  async function run(work) {
    if (running.current) return;
    setBusy((running.current = true));
    showError(null);
    try {
      await work();
    } catch (error) {
      showError(error.message);
    } finally {
      setBusy((running.current = false));
    }
  }
  return [run, busy];
}

export function Failure() {
  const { message } = useStore(failure);
  return (
    message &&
    html`
    <div class="toast" role="alert">
      <span>${message}</span>
      <button class="quiet" onClick=${() => failure.set({ message: null })}>Dismiss</button>
    </div>`
  );
}

/** The second click of a double click does nothing, since by then another row may lie under the pointer. */
export function Action({ run: work, children, ...rest }) {
  const [run, busy] = useWork();
  const click = (event) => isSingle(event) && run(work);
  return html`<button type="button" aria-busy=${busy} onClick=${click} ...${rest}>${children}</button>`;
}

export function FileAction({ run: work, children }) {
  const [run, busy] = useWork();
  const input = useRef(null);
  return html`
    <button type="button" aria-busy=${busy} onClick=${() => input.current.click()}>${children}</button>
    <input type="file" hidden ref=${input} onChange=${onFile((file) => run(() => work(file)))} />`;
}

/** Clears the input, so that choosing the same file again counts as a change. */
export const onFile = (take) => (event) => {
  const [file] = event.target.files;
  event.target.value = "";
  if (file) take(file);
};

/** `run` gets the fields by name. A refusal is shown above the button. */
export function Form({ run: work, submit, beside, children, ...rest }) {
  const [error, setError] = useState(null);
  const [run, busy] = useWork(setError);
  function send(event) {
    event.preventDefault();
    const form = event.currentTarget;
    run(() => work(Object.fromEntries(new FormData(form)), form));
  }
  // The double click that opens a dialog may end on this button.
  const once = (event) => isSingle(event) || event.preventDefault();
  return html`
    <form class="stack" autocomplete="off" onSubmit=${send} ...${rest}>
      ${children}
      <${Problem} text=${error} />
      <div class="row"><button class="primary" aria-busy=${busy} onClick=${once}>${submit}</button>${beside}</div>
    </form>`;
}

export const Problem = ({ text }) => text && html`<p class="callout problem" role="alert">${text}</p>`;

/** With `options`, pairs of a value and its text, it is a menu. */
export function Field({ label, hint, options, ...input }) {
  const id = useId();
  const shared = { id, "aria-describedby": hint && `${id}-hint`, ...input };
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      ${options ? html`<${Select} options=${options} ...${shared} />` : html`<input ...${shared} />`}
      ${hint && html`<small id="${id}-hint">${hint}</small>`}
    </div>`;
}

export const Select = ({ options, ...rest }) => html`
  <select ...${rest}>${options.map(([value, text]) => html`<option value=${value}>${text}</option>`)}</select>`;

export function Dialog({ title, onClose, wide, children }) {
  const dialog = useRef(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    element.querySelector("input, [data-first]")?.focus();
    return () => element.close(); // which gives the focus back
  }, []);
  return html`
    <dialog ref=${dialog} class=${wide ? "wide" : ""} aria-labelledby=${id} onClose=${onClose}>
      <div class="heading">
        <h2 id=${id}>${title}</h2>
        <button class="quiet" onClick=${onClose}>Close</button>
      </div>
      ${children}
    </dialog>`;
}

/** A button that opens a dialog. `children` is a function of `close`. */
export function Opens({ text, title, wide, children, ...button }) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return html`
    <button type="button" onClick=${() => setOpen(true)} ...${button}>${text}</button>
    ${open && html`<${Dialog} title=${title} wide=${wide} onClose=${close}>${children(close)}<//>`}`;
}

/** Asks first, for what cannot be undone. */
export const Confirmed = ({ submit, run, children, ...opens }) => html`
  <${Opens} ...${opens}>
    ${(
      close,
    ) => html`<${Form} class="stack grave" submit=${submit} run=${(fields) => run(fields).then(close)}>
      ${children}
    <//>`}
  <//>`;

/** Without a `value`, it shows only that something is going on. */
export const Progress = ({ text, value }) => html`
  <label class="progress">
    <span>${text}</span>
    ${value == null ? html`<progress key="unknown" />` : html`<progress value=${value} />`}
  </label>`;

export function Pager({ offset, size, total, onMove }) {
  const move = (to) => () => to >= 0 && to < total && onMove(to);
  return (
    total > size &&
    html`
    <div class="row pager">
      <small>${offset + 1}–${Math.min(offset + size, total)} of ${total}</small>
      <button type="button" aria-disabled=${offset === 0} onClick=${move(offset - size)}>Previous</button>
      <button type="button" aria-disabled=${offset + size >= total} onClick=${move(offset + size)}>Next</button>
    </div>`
  );
}
