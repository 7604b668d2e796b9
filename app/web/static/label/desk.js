// One annotator's loop in one session. A step is written down in the browser before it is sent, and is sent
// until the server answers, also after a reload. The server counts a repeat once.
import { get, newId, request, withParams } from "../lib/api.js";
import { kept, Store } from "../lib/store.js";

const UNDO_DEPTH = 50;
const TIMEOUT_MS = 10_000; // after which a step is sent again
const IDLE_SECONDS = 5; // a finished session may be reopened

const desks = new Map();

/** There is one for each session, so a step goes on being sent while another view is open. */
export function deskOf(sessionId, annotator) {
  if (!desks.has(sessionId)) desks.set(sessionId, new Desk(sessionId, annotator));
  return desks.get(sessionId);
}

/**
 * `step` is the one that is on its way, and `done` those that can be undone, the newest last.
 * `outcome` is how the last one ended: `{step}`, with a `refusal` if it was not taken.
 */
class Desk extends Store {
  #path;
  #annotator;
  #notebook;
  #turn = 0; // a reply from an earlier turn is out of date
  #timer;
  #open = false;

  constructor(sessionId, annotator) {
    super({ task: null, next: null, step: null, done: [], outcome: null, error: null });
    this.#path = `sessions/${sessionId}`;
    this.#annotator = annotator;
    this.#notebook = kept("localStorage", `desk:${sessionId}:${annotator}`);
  }

  /** Gives the function that closes it. */
  open() {
    this.#open = true;
    if (!this.state.step) {
      const { step, done = [] } = this.#notebook.get() ?? {};
      this.set({ next: null, done, outcome: null, error: null });
      if (step) this.#take(step);
      else this.#refresh();
    }
    return () => {
      this.#open = false;
      clearTimeout(this.#timer);
    };
  }

  label(label) {
    return this.#take({ kind: "label", body: { id: newId(), query_id: this.state.next.query.id, label } });
  }

  /** A label for an item that nobody asked about. */
  offer(item_id, label) {
    return this.#take({ kind: "label", body: { id: newId(), item_id, label, annotator: this.#annotator } });
  }

  skip() {
    return this.#take({ kind: "skip", body: { query_id: this.state.next.query.id } });
  }

  undo() {
    const last = this.state.done.at(-1);
    if (!last || this.state.step) return;
    if (!last.query) return this.#take({ kind: "undo", of: last });
    // The server takes a late answer to a skipped query, so it is enough to show that again.
    this.#turn++;
    clearTimeout(this.#timer);
    const outcome = { step: { kind: "undo", of: last } };
    this.set({ next: { query: last.query }, done: this.state.done.slice(0, -1), outcome });
  }

  /** Whether the server took it. */
  async #take(step) {
    if (this.state.step) return false;
    this.#turn++;
    clearTimeout(this.#timer);
    this.#write({ step, outcome: null });
    try {
      const receipt = await this.#send(step);
      this.#write({ step: null, outcome: { step }, next: receipt.next, ...this.#after(step, receipt) });
      if (this.state.task && receipt.next) this.#waitIfIdle();
      else this.#refresh();
      return true;
    } catch (error) {
      // After a fault of the server's, or with a new token, the step may yet be taken: it stays written down.
      if (error.status >= 500 || error.status === 401) {
        this.set({ error });
        return false;
      }
      const done = this.state.done.filter((each) => each.id !== step.of?.id || !step.of);
      this.#write({ step: null, outcome: { step, refusal: error }, next: null, done });
      this.#refresh();
      return false;
    }
  }

  #send({ kind, body, of }) {
    const options = { json: body, timeout: TIMEOUT_MS };
    if (kind === "undo") return request("DELETE", `${this.#path}/labels/${of.id}`, options);
    return request("POST", `${this.#path}/${kind}s`, options);
  }

  #after({ kind, body, of }, receipt) {
    const { task, next, done } = this.state;
    const counted = (change) => task && { ...task, labels: task.labels + change };
    const others = done.filter((each) => each.id !== (of ?? receipt).id);
    if (kind === "undo") return { task: counted(-1), done: others };
    if (kind === "skip") return { done: next ? [...others, { id: receipt.id, query: next.query }] : done };
    // Another id than ours means that the same answer was there already.
    const isNew = receipt.id === body.id;
    return {
      task: counted(+isNew),
      done: [...others, { id: receipt.id, label: body.label }].slice(-UNDO_DEPTH),
    };
  }

  #write(changes) {
    this.set(changes);
    const { step, done } = this.state;
    this.#notebook.set({ step, done: done.filter((each) => !each.query) }); // no cell is kept in the browser
  }

  async #refresh() {
    const turn = ++this.#turn;
    const read = (what) => get(withParams(`${this.#path}/${what}`, { annotator: this.#annotator }));
    try {
      const [task, next] = await Promise.all([read("task"), read("query")]);
      if (turn !== this.#turn) return;
      this.set({ task, next });
      this.#waitIfIdle();
    } catch (error) {
      if (turn === this.#turn) this.set({ error });
    }
  }

  #waitIfIdle() {
    const { query, retry_after } = this.state.next;
    if (query || !this.#open) return;
    this.#timer = setTimeout(() => this.#refresh(), 1000 * (retry_after ?? IDLE_SECONDS));
  }
}
