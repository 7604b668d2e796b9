// Lets a simulated oracle label, a few items at a time, so that one can watch the model learn.
import { get, pause, post } from "../lib/api.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Select, useWork } from "../parts/controls.js";

const LABELS_IN_RUN = 300;
const LABELS_IN_STEP = 6;
const STEP_MS = 400;
const RATES = [0, 0.1, 0.2, 0.3];

let awaited = null;

/** The overview of this session starts the oracle when it next opens. */
export function watchOnArrival(sessionId) {
  awaited = sessionId;
}

async function step(path, eta) {
  let job = await post(`${path}/simulations`, { labels: LABELS_IN_STEP, noise: { model: "massart", eta } });
  while (job.status === "queued" || job.status === "running") {
    await pause(STEP_MS);
    job = await get(`jobs/${job.id}`);
  }
  if (job.error) throw new Error(job.error);
}

export function Oracle({ session, path, changed }) {
  const [eta, setEta] = useState(0.1);
  const [run, running] = useWork();
  const finished = session.status === "finished";
  const now = useRef({ left: 0 }).current;
  Object.assign(now, { eta, finished });

  const stop = () => void (now.left = 0);
  function start() {
    now.left = LABELS_IN_RUN;
    run(async () => {
      for (; now.left > 0 && !now.finished; now.left -= LABELS_IN_STEP) {
        await Promise.all([step(path, now.eta).then(changed), pause(STEP_MS)]);
      }
    });
  }
  useLayoutEffect(() => {
    if (awaited === session.id) start();
    awaited = null;
    return stop;
  }, []);

  return (
    !finished &&
    html`
    <div class="row oracle">
      <label>
        A simulated oracle can label for you, wrong${" "}
        <${Select} options=${RATES.map((rate) => [rate, `${100 * rate}%`])} value=${eta}
          onChange=${(event) => setEta(Number(event.target.value))} />
        ${" "}of the time.
      </label>
      <button onClick=${running ? stop : start}>${running ? "Pause" : `Simulate ${LABELS_IN_RUN} labels`}</button>
    </div>`
  );
}
