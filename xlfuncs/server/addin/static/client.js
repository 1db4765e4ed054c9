// Sends calls to the server in batches. Every call gets a result: {value} or {error, message}.
import { abortable, batched } from "./batching.js";
import { limits } from "./catalogue.js";

const WATCH_MS = 2000;
const CHECK_MS = 15_000; // A server that takes longer over an empty request has hung.
const DOWNLOAD_MS = 120_000; // Time for the largest template on a link of 100 kbit/s.
const UNREACHABLE = `The xlfuncs server at ${location.origin} does not answer. Start it with: xlfuncs serve`;
const NEEDS_TOKEN = "This server needs a token. Open xlfuncs on the Home tab, and enter it under Connection.";

/** Fires "trouble" with a sentence as its detail, and "recovered" when refused calls are worth making again. */
export const connection = new EventTarget();

export const refusal = (message) => ({ error: "#VALUE!", message });

// The token stays in the browser's storage for this server. Office's own settings would travel with the workbook.
const tokenKey = () => `${globalThis.Office?.context?.partitionKey ?? ""}xlfuncs-token`;
let token;

function currentToken() {
  try {
    token ??= localStorage.getItem(tokenKey());
  } catch {
    // A browser may deny storage to a framed page. The token then lasts until the workbook closes.
  }
  return token;
}

/** Ask the server whether it takes a token. Return "accepted", "refused" or "unreachable". */
async function check(candidate) {
  const headers = candidate ? { Authorization: `Bearer ${candidate}` } : {};
  const request = { method: "POST", headers, body: '{"calls":[]}', signal: AbortSignal.timeout(CHECK_MS) };
  try {
    const response = await fetch("../v1/call", request);
    if (response.status === 401) return "refused";
    // A proxy may answer in the server's place, even with status 200.
    return (await response.json()).results ? "accepted" : "unreachable";
  } catch {
    return "unreachable";
  }
}

/**
 * Check a token, and use it from now on only if the server takes it. With none typed, check the one in use.
 * Return whether it was taken, and a sentence for the user.
 */
export async function signIn(typed) {
  const failure = (sentence) => ({ accepted: false, sentence });
  if (!/^[ -~]*$/.test(typed)) return failure("A token has only plain letters, digits and signs. Copy it again.");
  const status = await check(typed || currentToken());
  if (status === "unreachable") return failure(`The token was not checked or saved. ${UNREACHABLE}`);
  if (status === "refused") return failure(typed ? "The server does not accept this token." : NEEDS_TOKEN);
  if (!typed) return { accepted: true, sentence: "Connected." };
  token = typed;
  connection.dispatchEvent(new Event("recovered"));
  try {
    localStorage.setItem(tokenKey(), token);
    return { accepted: true, sentence: "Connected." };
  } catch {
    return { accepted: true, sentence: "Connected, but this browser cannot keep the token. Enter it again next time." };
  }
}

function trouble(message) {
  connection.dispatchEvent(new CustomEvent("trouble", { detail: message }));
  return refusal(message);
}

const isUp = async () => (await check(currentToken())) !== "unreachable";
let watching = false;

/** Wait for the server to come back. It has recovered only if it also takes the token in use. */
async function watch() {
  if (watching) return;
  watching = true;
  let status;
  do await new Promise((resolve) => setTimeout(resolve, WATCH_MS));
  while ((status = await check(currentToken())) === "unreachable");
  watching = false;
  if (status === "refused") trouble(NEEDS_TOKEN);
  else connection.dispatchEvent(new Event("recovered"));
}

/** Return the text of one of the server's files, or throw a sentence for the user. */
export async function download(path) {
  try {
    const response = await fetch(path, { signal: AbortSignal.timeout(DOWNLOAD_MS) });
    // A proxy's page of errors, or its page for signing in, is HTML.
    if (response.ok && response.headers.get("Content-Type").startsWith("text/plain")) return await response.text();
  } catch {
    // The check below tells a stopped server from a broken request.
  }
  throw new Error((await isUp()) ? "The server did not send the file. Reload the add-in, and try again." : UNREACHABLE);
}

async function post(calls, signal) {
  const all = (result) => calls.map(() => result);
  const headers = { "Content-Type": "application/json" };
  if (currentToken()) headers.Authorization = `Bearer ${token}`;
  try {
    const response = await fetch("../v1/call", { method: "POST", headers, signal, body: `{"calls":[${calls.join(",")}]}` });
    if (response.status === 401) return all(trouble(NEEDS_TOKEN));
    const { results, message } = await response.json();
    return results ?? all(refusal(message ?? `The xlfuncs server answered with status ${response.status}.`));
  } catch {
    if (signal?.aborted) return all(refusal(signal.reason));
    // Recalculating against a server that is up would only break the same request again, for ever.
    if (await isUp()) return all(refusal("The connection to the xlfuncs server broke. Enter the formula again."));
    watch();
    return all(trouble(UNREACHABLE));
  }
}

function send(calls) {
  const encoder = new TextEncoder();
  const room = limits.bytes - '{"calls":[]}'.length;
  const requests = [];
  const results = calls.map(({ signal, ...each }) => {
    const text = JSON.stringify(each);
    const bytes = encoder.encode(text).length + 1;
    if (bytes > room) {
      const limit = Math.round(limits.bytes / 1e6);
      return () => refusal(`The arguments of ${each.name} are over the server's limit of ${limit} MB. Use smaller ranges.`);
    }
    let request = requests.at(-1);
    if (!request || request.calls.length === limits.calls || request.bytes + bytes > room) {
      requests.push((request = { calls: [], signals: [], bytes: 0 }));
    }
    request.bytes += bytes;
    request.signals.push(signal);
    const index = request.calls.push(text) - 1;
    return async () => (await request.results)[index];
  });
  for (const request of requests) request.results = abortable(request.signals, (signal) => post(request.calls, signal));
  return results.map((result) => result());
}

const enqueue = batched(send);

/** Return the result of a call. `signal` may say that it is no longer wanted. */
export const call = (name, args, signal) => enqueue({ name, args, signal });
