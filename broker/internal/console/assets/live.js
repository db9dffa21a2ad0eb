import { events } from "./api.js";
import { failure, loading } from "./components/states.js";
import { fill, h, patch } from "./dom.js";

/**
 * Loads now, again and again while the page is in view, and after each change
 * that the user makes, until the signal aborts. Returns a function that loads at once.
 */
export function poll(signal, load, show, fail, every = 2000) {
  let timer;
  let latest = 0;
  async function refresh() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const turn = ++latest;
    const started = performance.now();
    const settle = await load().then(
      (data) => () => show(data),
      (problem) => () => fail(problem),
    );
    if (signal.aborted || turn !== latest) return;
    // A broker that is slow to answer is asked less often.
    timer = setTimeout(() => document.hidden || refresh(), Math.max(every, Math.min(8 * (performance.now() - started), 10_000)));
    settle();
  }
  events.addEventListener("changed", refresh, { signal });
  document.addEventListener("visibilitychange", () => document.hidden || refresh(), { signal });
  refresh();
  return refresh;
}

/**
 * Returns a node that shows a placeholder, then a failure or a view. build(data, signal)
 * makes the view as {nodes, update}, and update(data) gets each load from the first on.
 */
export function view(signal, load, build, every) {
  const node = h("div.stack", loading());
  let shown, life;
  const show = (data) => {
    if (!shown) {
      life = new AbortController();
      shown = build(data, AbortSignal.any([signal, life.signal]));
      fill(node, shown.nodes);
    }
    shown.update(data);
  };
  const fail = (problem) => {
    // The shell says that the broker has gone, and what was last seen is still of use.
    if (shown && problem.kind === "offline") return;
    life?.abort();
    shown = null;
    patch(node, failure(problem));
  };
  node.refresh = poll(signal, load, show, fail, every);
  return node;
}

/** Returns a view that is drawn whole from each load, and so holds no inputs. */
export function region(signal, load, render, every) {
  const build = () => {
    const nodes = h("div.stack");
    return { nodes, update: (data) => patch(nodes, render(data)) };
  };
  return view(signal, load, build, every);
}
