import { post } from "../lib/api.js";
import { cardOf, go, overviewOf } from "../lib/route.js";
import { html } from "../lib/ui.js";
import { watchOnArrival } from "../overview/oracle.js";
import { Action } from "../parts/controls.js";
import { Frame } from "../parts/frame.js";
import { Drop } from "./drop.js";
import { Sessions } from "./sessions.js";

async function demoSession(name) {
  const pool = await post("demo");
  return (await post("sessions", { pool_id: pool.id, name })).id;
}

async function labelDemo() {
  go(cardOf(await demoSession("Even or odd?")));
}

async function watchDemo() {
  const id = await demoSession("Even or odd? (simulated)");
  watchOnArrival(id);
  go(overviewOf(id));
}

export const Home = () => html`
  <${Frame} view="home">
    <div class="welcome">
      <h1>Label a few. Sort the rest.</h1>
      <p>Halfwise asks about the rows that teach it most, and allows for the odd mistake.</p>
    </div>
    <${Drop} />
    <section class="panel demo" aria-labelledby="demo">
      <div>
        <h2 id="demo">No file at hand?</h2>
        <p class="faint">Sort 1,797 handwritten digits into even and odd.</p>
      </div>
      <div class="row">
        <${Action} run=${labelDemo}>Label the demo<//>
        <${Action} run=${watchDemo}>Watch a simulation<//>
      </div>
    </section>
    <${Sessions} />
  <//>`;
