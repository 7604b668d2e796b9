import { token } from "../lib/api.js";
import { html } from "../lib/ui.js";
import { Field, Form, Problem } from "../parts/controls.js";
import { Frame } from "../parts/frame.js";

export function SignIn({ refusal }) {
  const tried = token.get();
  function signIn(fields) {
    const given = fields.token.trim().replace(/^.*#token=/, "");
    if (!/^[ -~]+$/.test(given)) throw new Error("A token has only plain letters, digits and punctuation.");
    token.set(given);
    location.reload();
  }
  return html`
    <${Frame} title="Sign in" view="narrow">
      <${Form} class="panel stack" submit="Sign in" run=${signIn}>
        <h1>Sign in</h1>
        <${Problem} text=${tried && (tried.startsWith("hwl_") ? refusal : "That is not this server's token.")} />
        <${Field} label="Token or link" name="token" type="password" required
          hint="The owner's token is the server's HALFWISE_TOKEN. Colleagues open the link that they were sent." />
      <//>
    <//>`;
}
