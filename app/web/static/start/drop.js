// Takes a file, dropped anywhere on the page or chosen, and makes a pool of it.
import { upload } from "../lib/api.js";
import { percent } from "../lib/format.js";
import { go, setupOf } from "../lib/route.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Field, onFile, Problem, Progress, useWork } from "../parts/controls.js";

export function Drop() {
  const [sending, setSending] = useState(null);
  const [error, setError] = useState(null);
  const [run, busy] = useWork(setError);
  const reading = useRef(null);

  const send = (file) =>
    run(async () => {
      const show = (share) => setSending({ name: file.name, share });
      show(0);
      const pool = await upload(
        "pools",
        { ...Object.fromEntries(new FormData(reading.current)), file },
        show,
      );
      if (reading.current) go(setupOf(pool.id)); // unless the user has gone elsewhere meanwhile
    });
  const over = useDropping((files) =>
    files.length === 1 ? send(files[0]) : setError("Drop one file at a time."),
  );

  return html`
    <section class="stack" aria-label="Start from a file">
      ${
        busy
          ? html`<div class="drop"><${Sending} ...${sending} /></div>`
          : html`
          <label class="drop ${over ? "over" : ""}">
            <input class="unseen" type="file" onChange=${onFile(send)} />
            <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 15V4m-4.5 4.5L12 4l4.5 4.5M4 15v5h16v-5" /></svg>
            <strong>Drop a file here, or <u>choose one</u></strong>
            <small>One item to a row: CSV, Excel, Parquet, JSON Lines, NumPy or libsvm</small>
          </label>`
      }
      <${Problem} text=${error} />
      <details>
        <summary>How to read the file</summary>
        <form class="fields" ref=${reading} onSubmit=${(event) => event.preventDefault()}>
          <${Choice} label="First row" name="header" values=${[
            [true, "Column names"],
            [false, "An item"],
          ]} />
          <${Choice} label="Separator" name="separator" values=${[
            [",", "Comma"],
            [";", "Semicolon"],
            ["\t", "Tab"],
            ["|", "Bar"],
          ]} />
          <${Choice} label="Decimal mark" name="decimal" values=${[
            [".", "1.5"],
            [",", "1,5"],
          ]} />
          <${Choice} label="Dates" name="day_first" values=${[
            [true, "Day first"],
            [false, "Month first"],
          ]} />
          <${Field} label="Sheet" name="sheet" placeholder="The largest" />
          <${Field} label="Encoding" name="encoding" placeholder="Find out" />
        </form>
      </details>
    </section>`;
}

const Choice = ({ values, ...field }) =>
  html`<${Field} options=${[["", "Find out"], ...values]} ...${field} />`;

const Sending = ({ name, share }) =>
  share < 1
    ? html`<${Progress} text="Uploading ${name}… ${percent(share)}" value=${share} />`
    : html`<${Progress} text="Reading ${name}…" />`;

/** Whether files are being held over the window. */
function useDropping(take) {
  const [over, setOver] = useState(false);
  useLayoutEffect(() => {
    const stop = new AbortController();
    const on = (type, handle) => addEventListener(type, handle, { signal: stop.signal });
    on("dragover", (event) => setOver(event.dataTransfer.types.includes("Files")));
    on("dragleave", (event) => event.relatedTarget || setOver(false));
    on("drop", ({ dataTransfer: { files } }) => {
      setOver(false);
      if (files.length) take(files);
    });
    return () => stop.abort();
  }, []);
  return over;
}
