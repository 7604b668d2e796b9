// A link for each colleague. It opens the card of this session under their name, and nothing else.
import { post, remove } from "../lib/api.js";
import { ago } from "../lib/format.js";
import { useResource } from "../lib/resource.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Action, Confirmed, Field, Form } from "../parts/controls.js";
import { Panel } from "./panel.js";

const ONLY_HERE = /^(localhost|127\.|\[::1\])/.test(location.hostname);
const HOW_TO_SHARE =
  "This address works only on this computer. For others, start the server with --host and a HALFWISE_TOKEN.";

export function Links({ path }) {
  const resource = useResource(`${path}/links`);
  const [issued, setIssued] = useState(null);

  async function invite({ annotator }, form) {
    setIssued(await post(`${path}/links`, { annotator }));
    form.reset();
    resource.reload();
  }

  async function revoke(link) {
    await remove(`${path}/links/${link.id}`);
    if (link.id === issued?.id) setIssued(null);
    resource.reload();
  }

  return html`
    <${Panel} title="Colleagues" about="A link lets one person label here, and nothing else." resource=${resource}>
      ${({ links }) => html`
        <${Form} class="inline" submit="Make a link" run=${invite}>
          <${Field} label="Colleague's name" name="annotator" required maxlength="200" dir="auto" />
        <//>
        ${issued && html`<${Issued} key=${issued.token} link=${issued} />`}
        <ul class="list">
          ${links.map(
            (link) => html`
            <li key=${link.id}>
              <div class="entry">
                <strong class="clip"><bdi>${link.annotator}</bdi></strong><small>Made ${ago(link.created_at)}</small>
              </div>
              <${Confirmed} text="Revoke" class="quiet" aria-label="Revoke the link of ${link.annotator}"
                title="Revoke this link?" submit="Revoke" run=${() => revoke(link)}>
                <p>The link of <strong><bdi>${link.annotator}</bdi></strong> stops working at once. Their labels stay.</p>
              <//>
            </li>`,
          )}
        </ul>`}
    <//>`;
}

function Issued({ link }) {
  const [copied, setCopied] = useState(false);
  const box = useRef(null);
  const select = () => box.current.querySelector("input").select();
  useLayoutEffect(select, []);
  // The browser knows the address better than a server behind a proxy does.
  const url = `${location.origin}${location.pathname}#token=${link.token}`;

  async function copy() {
    select();
    // Over plain HTTP there is no navigator.clipboard.
    await (navigator.clipboard?.writeText(url) ?? document.execCommand("copy"));
    setCopied(true);
  }

  return html`
    <div class="callout stack" ref=${box}>
      <div class="inline">
        <${Field} label="Link for ${link.annotator}" readonly value=${url} />
        <${Action} run=${copy}>${copied ? "Copied" : "Copy"}<//>
      </div>
      <small>
        It is shown only this once.${" "}
        ${ONLY_HERE && HOW_TO_SHARE}
      </small>
    </div>`;
}
