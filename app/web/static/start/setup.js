// Between the upload and the first card: the two classes, and the roles of the columns.
import { post } from "../lib/api.js";
import { count } from "../lib/format.js";
import { usePool } from "../lib/resource.js";
import { cardOf, go, HOME } from "../lib/route.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Action, Field, Form } from "../parts/controls.js";
import { removeIfUnused } from "../parts/deleting.js";
import { DeadEnd, Frame } from "../parts/frame.js";
import { Preparation } from "../parts/preparation.js";
import { Columns, LikelyAnswer } from "./columns.js";
import { copyOptions, holdsClasses, roleInPool, withRole } from "./roles.js";

const GOALS = [
  ["classify", "Sort every row well"],
  ["find_positives", "Find the rare positives"],
];

export function Setup({ id }) {
  const { data: pool, error } = usePool(id);
  if (error) return html`<${DeadEnd} error=${error} />`;
  return html`<${Frame} title=${pool?.name} view="setup">${pool && html`<${Choices} pool=${pool} />`}<//>`;
}

function Choices({ pool }) {
  const [chosen, setChosen] = useState(new Map());
  const [classes, setClasses] = useState(pool.label_column || pool.truth_column ? pool.classes : ["", ""]);
  const first = useRef(null);
  useLayoutEffect(() => first.current.querySelector("input").focus(), []);

  const giveaways = pool.columns.filter((column) => holdsClasses(column, classes));
  const roles = new Map([...giveaways.map(({ name }) => [name, "ignored"]), ...chosen]);
  const columns = pool.columns.map((column) => ({
    ...column,
    role: roles.get(column.name) ?? roleInPool(pool, column),
    looks_like_answer: column.looks_like_answer || giveaways.includes(column),
  }));

  const named = classes.some((each) => each.trim());
  const setRole = (column, role) => setChosen(withRole(pool, chosen, column.name, role));
  const nameClass = (place) => (event) => setClasses(classes.with(place, event.target.value));

  async function start({ name, budget, goal }) {
    const options = copyOptions(pool, roles);
    const final = options ? await post(`pools/${pool.id}/copies`, options) : pool;
    const body = { pool_id: final.id, name, classes: named ? classes : null, learner: { goal } };
    try {
      const session = await post("sessions", { ...body, budget: budget ? Number(budget) : null });
      go(cardOf(session.id), { replace: true });
    } catch (error) {
      if (options) await removeIfUnused(final.id);
      throw error;
    }
    if (options) await removeIfUnused(pool.id);
  }

  const discard = () => removeIfUnused(pool.id).then(() => go(HOME, { replace: true }));
  const another = html`<${Action} class="quiet" run=${discard}>Use another file<//>`;
  return html`
    <div class="title">
      <h1><bdi>${pool.name}</bdi></h1>
      <p class="faint">${count(pool.rows, "row")} · ${count(pool.columns.length, "column")}</p>
    </div>
    <${Form} class="panel stack choices" submit="Start labelling" beside=${another} run=${start}>
      <h2>Name the two classes</h2>
      <div class="pair" ref=${first}>
        <div class="negative">
          <${Field} label="Negative" hint="The usual case" placeholder="not spam" maxlength="200" dir="auto"
            required=${named} value=${classes[0]} onInput=${nameClass(0)} />
        </div>
        <div class="positive">
          <${Field} label="Positive" hint="What you look for" placeholder="spam" maxlength="200" dir="auto"
            required=${named} value=${classes[1]} onInput=${nameClass(1)} />
        </div>
      </div>
      <div class="stack" aria-live="polite">
        ${columns
          .filter((column) => column.looks_like_answer)
          .slice(0, 3)
          .map((column) => html`<${LikelyAnswer} key=${column.name} column=${column} onRole=${setRole} />`)}
      </div>
      <details>
        <summary>Name, goal and budget</summary>
        <div class="stack">
          <${Field} label="Name of the session" name="name" maxlength="200" defaultValue=${pool.name.replace(/\.\w+$/, "")} />
          <${Field} label="Goal" name="goal" options=${GOALS} />
          <${Field} label="Most labels to ask for" name="budget" type="number" min="1" placeholder="No limit" />
        </div>
      </details>
      <${Preparation} pool=${pool} />
    <//>
    <section class="panel stack" aria-labelledby="columns">
      <h2 id="columns">Columns</h2>
      <${Notes} pool=${pool} />
      <${Columns} columns=${columns} onRole=${setRole} />
    </section>`;
}

function Notes({ pool }) {
  // What the server says of a likely answer is meant for programs, and the form says it better.
  const notes = pool.notes.filter((note) => !/(looks like|give away) the answer/.test(note));
  return notes.length > 0 && html`<ul class="notes">${notes.map((note) => html`<li>${note}</li>`)}</ul>`;
}
