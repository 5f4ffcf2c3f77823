// Calls to the server. Actions go one at a time, in the order in which the host made them.

import { toast } from "./common.js";

const STATE_TIMEOUT_MS = 2000;
const TIMEOUT_MS = 10000;
const MAP_TIMEOUT_MS = 120000;
const GATHER_MS = 300; // tuning changes this close together go as one
const token = new URLSearchParams(location.search).get("token");
let queue = Promise.resolve();
let gathering = null;

// `polls` counts the requests for state; `finishEdit` sends what the host was last typing.
export const link = { isUp: true, polls: 0, finishEdit: () => {} };

export async function call(path, options = {}, timeoutMs = TIMEOUT_MS) {
  const headers = { Authorization: `Bearer ${token}` };
  const signal = AbortSignal.timeout(timeoutMs);
  const response = await fetch(`/api/${path}`, { headers, signal, ...options }).catch(() => {
    throw new Error("The server did not answer");
  });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

export const get = async (path) => (await call(path)).json();

export async function getState(afterEntry) {
  link.polls += 1;
  return (await call(`state?after=${afterEntry}`, {}, STATE_TIMEOUT_MS)).json();
}

// Runs `task` after all that the host did before. Returns its result, or null if it failed.
export function inTurn(task) {
  link.finishEdit();
  gathering = null;
  queue = queue.then(() => {
    // Held back until the server returns, it would strike a game that has moved on.
    if (!link.isUp) throw new Error("Not done: there is no contact with the server");
    return task();
  }).catch((error) => {
    toast(error.message, "bad");
    return null;
  });
  return queue;
}

async function post(action, values) {
  const options = { method: "POST", body: JSON.stringify(values) };
  const response = await call(action, options, action === "map" ? MAP_TIMEOUT_MS : TIMEOUT_MS);
  const outcome = await response.json();
  toast(outcome.message, "good");
  return outcome;
}

export const act = (action, values = {}) => inTurn(() => post(action, values));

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
