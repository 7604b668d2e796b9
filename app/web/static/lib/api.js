// Every request to the server. Paths are relative, so the page also works under a proxy's prefix.
import { kept, Store } from "./store.js";

const TRY_AGAIN = new Set([0, 429, 502, 503, 504]); // 0 is no answer at all
const NO_ANSWER = "The server cannot be reached.";

export const token = kept("sessionStorage", "token");
/** `trouble` says why requests are waiting, and `refusal` why the token was turned down. */
export const connection = new Store({ trouble: null, refusal: null });
const waiting = new Map();

export class ApiError extends Error {
  constructor(status, body) {
    super(detailOf(body) ?? (status ? `The server answered with error ${status}.` : NO_ANSWER));
    this.status = status;
    if (status === 401) connection.set({ refusal: this.message });
  }
}

function detailOf(body) {
  try {
    return JSON.parse(body).detail;
  } catch {
    return null;
  }
}

// Not crypto.randomUUID, which a page lacks when it comes over plain HTTP from another machine.
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(10)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function withParams(path, params) {
  return `${path}?${new URLSearchParams(Object.entries(params).filter(([, value]) => value != null))}`;
}

function headersFor(key) {
  return {
    ...(token.get() && { Authorization: `Bearer ${token.get()}` }),
    ...(key && { "Idempotency-Key": key }),
  };
}

async function attempt(method, path, { json, key, signal, timeout, as = "json" }) {
  let response, body;
  try {
    response = await fetch(path, {
      method,
      headers: { ...headersFor(key), ...(json && { "Content-Type": "application/json" }) },
      body: json && JSON.stringify(json),
      signal: timeout ? AbortSignal.timeout(timeout) : signal,
    });
    if (response.status !== 204) body = await response[response.ok ? as : "text"]();
  } catch {
    throw new ApiError(0);
  }
  if (!response.ok) throw new ApiError(response.status, body);
  return body;
}

/** Sends until the server accepts or refuses. That is safe, since the API counts a repeated request once. */
export async function request(method, path, options = {}) {
  const sameEachTime = { ...options, key: method === "POST" && newId() };
  try {
    for (let delay = 250; ; delay = Math.min(2 * delay, 3000)) {
      try {
        return await attempt(method, path, sameEachTime);
      } catch (error) {
        if (options.signal?.aborted || !TRY_AGAIN.has(error.status)) throw error;
        waiting.set(sameEachTime, error.message);
        connection.set({ trouble: error.message });
        await pause(delay);
      }
    }
  } finally {
    if (waiting.delete(sameEachTime)) connection.set({ trouble: [...waiting.values()].at(-1) ?? null });
  }
}

export const get = (path, options) => request("GET", path, options);
export const post = (path, json) => request("POST", path, { json });
export const patch = (path, json) => request("PATCH", path, { json });

/** What is gone already counts as deleted: the first of two tries may have lost only its reply. */
export const remove = (path) =>
  request("DELETE", path).catch((error) => {
    if (error.status !== 404) throw error;
  });

/** Sends a form with a file, once. Only XMLHttpRequest tells how far an upload is. */
export function upload(path, fields, onProgress = () => {}) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value !== "") form.append(name, value);
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open("POST", path);
    for (const [name, value] of Object.entries(headersFor())) xhr.setRequestHeader(name, value);
    xhr.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    xhr.onloadend = () =>
      xhr.status >= 200 && xhr.status < 300
        ? resolve(JSON.parse(xhr.responseText))
        : reject(new ApiError(xhr.status, xhr.responseText));
    xhr.send(form);
  });
}

/** A plain link could not carry the token. */
export async function download(path, filename) {
  const href = URL.createObjectURL(await get(path, { as: "blob" }));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
