// Finds out whose token this is, and shows the view that the address names.
import { LabelView } from "./label/view.js";
import { connection, token } from "./lib/api.js";
import { useResource } from "./lib/resource.js";
import { address, go, HOME, parse } from "./lib/route.js";
import { useStore } from "./lib/store.js";
import { html, render, useErrorBoundary } from "./lib/ui.js";
import { Overview } from "./overview/view.js";
import { DeadEnd, Frame } from "./parts/frame.js";
import { Home } from "./start/home.js";
import { Setup } from "./start/setup.js";
import { SignIn } from "./start/sign-in.js";

/** Moves a link's token out of the address, where a screen share or a copied address would show it. */
function takeToken() {
  const given = location.hash.match(/^#token=([!-~]+)$/)?.[1];
  if (!given) return false;
  token.set(given);
  go(HOME, { replace: true });
  return true;
}

function App() {
  const { refusal } = useStore(connection);
  const { view, id } = parse(useStore(address).hash);
  const { data: caller, error } = useResource("me");
  const [crash] = useErrorBoundary(reportError);

  if (refusal) return html`<${SignIn} refusal=${refusal} />`;
  if (error || crash) return html`<${DeadEnd} error=${error ?? crash} />`;
  if (!caller) return html`<${Frame} />`;
  if (caller.role === "annotator")
    return html`<${LabelView} id=${caller.session_id} guest=${caller.annotator} />`;
  if (view === "new") return html`<${Setup} id=${id} />`;
  if (view === "label") return html`<${LabelView} key=${id} id=${id} />`;
  if (view === "overview") return html`<${Overview} key=${id} id=${id} />`;
  return html`<${Home} />`;
}

takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());
// A browser would leave the page to show a file that is dropped beside its place.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
render(html`<${App} />`, document.getElementById("app"));
