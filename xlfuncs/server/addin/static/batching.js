// Gathers calls into batches, and stops a batch's request when no one is waiting for it.

// Excel on a Mac drops a request at 60 seconds without saying why (OfficeDev/office-js issue 1262).
const MAC_SECONDS = 55;
const TOO_SLOW =
  `This calculation was stopped after ${MAC_SECONDS} s, as Excel on a Mac waits no longer. ` +
  "Use smaller ranges, or calculate the file with: xlfuncs calc";

/** Turn a handler of many items, which gives a promise for each, into a function of one item that batches its calls. */
export function batched(handle) {
  let waiting = [];
  let counted = 0;
  // Not a timer: while the pane is closed, the browser runs timers only once a second.
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    const isGrowing = waiting.length > counted;
    counted = isGrowing ? waiting.length : 0;
    if (isGrowing) return port2.postMessage(null);
    const batch = waiting;
    waiting = [];
    handle(batch.map(({ item }) => item)).forEach((result, index) => batch[index].resolve(result));
  };
  return (item) =>
    new Promise((resolve) => {
      if (waiting.push({ item, resolve }) === 1) port2.postMessage(null);
    });
}

/**
 * Run a request with a signal that aborts once all of its calls are cancelled, or when a Mac is about to drop it.
 * The signal's reason is a sentence for the user. A call with no signal is never cancelled.
 */
export async function abortable(signals, request) {
  const controller = new AbortController();
  let wanted = signals.length;
  const cancel = () => --wanted || controller.abort("Excel cancelled this call.");
  for (const signal of signals) signal?.aborted ? cancel() : signal?.addEventListener("abort", cancel);
  const isMac = globalThis.Office?.context?.platform === "Mac";
  const timer = isMac ? setTimeout(() => controller.abort(TOO_SLOW), MAC_SECONDS * 1000) : undefined;
  try {
    return await request(controller.signal);
  } finally {
    clearTimeout(timer);
  }
}
