// The server's log, which goes on across its restarts.

import { byId, make } from "./common.js";

const KEPT_LINES = 500;
const END_PX = 20;
const log = byId("log");
let followsLog = true;

export let lastEntry = 0;
export const timeOf = (entry) => new Date(entry.time).toLocaleTimeString([], { hourCycle: "h23" });

function addLine(entry) {
  const parts = [make("time", {}, timeOf(entry)), make("bdi", {}, entry.text)];
  log.append(make("li", { className: entry.event }, ...parts));
}

export function noteRestart() {
  lastEntry = 0;
  addLine({ time: Date.now(), event: "warning", text: "The server was started again" });
}

export function showLog(entries) {
  const missed = entries.length && lastEntry && entries[0].number - lastEntry - 1;
  if (missed) addLine({ ...entries[0], event: "warning", text: `${missed} lines are not shown` });
  entries.forEach(addLine);
  lastEntry = entries.at(-1)?.number ?? lastEntry;
  while (log.childElementCount > KEPT_LINES) log.firstChild.remove();
  if (followsLog) log.scrollTop = log.scrollHeight;
}

log.onscroll = () => (followsLog = log.scrollHeight - log.scrollTop < log.clientHeight + END_PX);
