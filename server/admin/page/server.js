// Calls to the server. Actions go one at a time, in the order in which the host made them.

import { toast } from "./common.js";

const STATE_TIMEOUT_MS = 2000;
const TIMEOUT_MS = 10000;
const SLOW_TIMEOUT_MS = 120000; // to load a map, or to go through every match
const GATHER_MS = 300; // tuning changes this close together go as one
const address = new URLSearchParams(location.search);
const token = address.get("token");
let queue = Promise.resolve();
let gathering = null;

// `polls` counts the requests for state; `finishEdit` sends what the host was last typing.
// `isUp` is for the match on `port`, and `answers` for the server, which may outlive that match.
export const link = {
  port: Number(address.get("port")) || null,
  isUp: true,
  answers: true,
  polls: 0,
  finishEdit: () => {},
};

export const pageOf = (port) => `/?${new URLSearchParams({ token, port })}`;

// A port of null asks the server itself.
export async function call(path, options = {}, timeoutMs = TIMEOUT_MS, port = link.port) {
  const url = new URL(`/api/${path}`, location);
  if (port !== null) url.searchParams.set("port", port);
  const headers = { Authorization: `Bearer ${token}` };
  const signal = AbortSignal.timeout(timeoutMs);
  const response = await fetch(url, { headers, signal, ...options }).catch(() => {
    throw new Error("The server did not answer");
  });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

export async function get(path, port = link.port) {
  return (await call(path, {}, port === null ? STATE_TIMEOUT_MS : TIMEOUT_MS, port)).json();
}

export async function getState(afterEntry) {
  link.polls += 1;
  return (await call(`state?after=${afterEntry}`, {}, STATE_TIMEOUT_MS)).json();
}

// Runs `task` after all that the host did before. Returns its result, or null if it failed.
export function inTurn(task, port = link.port) {
  link.finishEdit();
  gathering = null;
  queue = queue.then(() => {
    // Held back until the server returns, it would strike a game that has moved on.
    if (!link.answers) throw new Error("Not done: there is no contact with the server");
    if (!link.isUp && port === link.port) throw new Error("Not done: this match has ended");
    return task();
  }).catch((error) => {
    toast(error.message, "bad");
    return null;
  });
  return queue;
}

async function post(action, values, port = link.port) {
  const options = { method: "POST", body: JSON.stringify(values) };
  const isSlow = action === "map" || port !== link.port;
  const response = await call(action, options, isSlow ? SLOW_TIMEOUT_MS : TIMEOUT_MS, port);
  const outcome = await response.json();
  toast(outcome.message, "good");
  return outcome;
}

export const act = (action, values = {}, port = link.port) =>
  inTurn(() => post(action, values, port), port);

export function tune(name, value) {
  link.finishEdit();
  if (!gathering) {
    const batch = { values: {} };
    batch.done = inTurn(async () => {
      await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
      if (gathering === batch) gathering = null;
      return post("tune", { values: batch.values });
    });
    gathering = batch;
  }
  gathering.values[name] = value;
  return gathering.done;
}
