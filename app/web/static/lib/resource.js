import { get } from "./api.js";
import { useLayoutEffect, useRef, useState } from "./ui.js";

/**
 * What the API says at `path`, as `{data, error, reload}`. The old reply stays until a new one is there.
 * It is read again when `version` changes, and `again(data)` milliseconds after each reply.
 */
export function useResource(path, { version, again } = {}) {
  const [state, setState] = useState({});
  const reader = useRef(null);

  useLayoutEffect(() => {
    if (!path) return;
    const stop = new AbortController();
    let timer, reading, outdated;

    // One read at a time, so that a slow reply is not dropped for ever in favour of newer ones.
    async function read() {
      clearTimeout(timer);
      outdated = reading;
      if (reading) return;
      reading = true;
      const reply = await get(path, { signal: stop.signal }).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      reading = false;
      if (stop.signal.aborted) return;
      setState(reply);
      if (outdated) read();
      else if (reply.data) readLater(again?.(reply.data));
    }

    function readLater(ms) {
      if (ms) timer = setTimeout(() => (document.hidden ? readLater(ms) : read()), ms);
    }

    reader.current = read;
    return () => {
      reader.current = null;
      clearTimeout(timer);
      stop.abort();
    };
  }, [path]);

  const reload = () => void reader.current?.();
  useLayoutEffect(reload, [path, version]);
  return { ...state, reload };
}

export const usePool = (id) =>
  useResource(id && `pools/${id}`, { again: (pool) => pool.status === "preparing" && 700 });
