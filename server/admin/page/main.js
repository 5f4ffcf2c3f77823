// Asks for the server's state while the page can be seen; shows the match and the log.

import { act, ask, byId, get, make, setList, setText, setValue } from "./common.js";
import { showMap } from "./map.js";
import { showPlayers } from "./players.js";
import { buildKnobs, showTuning } from "./tuning.js";

const POLL_MS = 250;
const RETRY_MS = 2000;
const KEPT_LOG_LINES = 500;
const LOG_END_PX = 20;
const PHASES = { warm_up: "warm-up", playing: "playing", over: "match over" };
let state = null;
let lastEntry = 0;
let followsLog = true;

const milliseconds = (value) => (value === null ? "–" : `${value.toFixed(2)} ms`);
const timeOf = (entry) => new Date(entry.time).toLocaleTimeString([], { hourCycle: "h23" });
const showAlerts = (texts) => setList(byId("alerts"), texts, (text) => make("p", {}, text));

async function setUp() {
  const { knobs, maps, difficulties, brains } = await get("choices");
  buildKnobs(knobs);
  setList(byId("maps"), maps, (name) => new Option(name));
  setList(byId("difficulty"), difficulties, (name) => new Option(name));
  for (const id of ["brain", "brains"]) setList(byId(id), brains, (name) => new Option(name));
  byId("brains").append(make("option", { value: "", hidden: true }, "mixed"));
}

function showMatch() {
  const seconds = Math.ceil(state.seconds_left);
  const texts = {
    name: state.name,
    subtitle: `Match ${state.match} on ${state.map} · tick ${state.tick}`,
    red: state.score[0],
    blue: state.score[1],
    clock: `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`,
    phase: state.paused ? "paused" : PHASES[state.phase],
    "tick-mean": milliseconds(state.tick_ms_mean),
    "tick-p99": milliseconds(state.tick_ms_p99),
    late: state.late_ticks,
    bookmarks: state.bookmarks,
    pause: state.paused ? "Resume" : "Pause",
    "change-map": state.loading_map === null ? "Change" : "Loading…",
  };
  for (const [id, text] of Object.entries(texts)) setText(byId(id), text);
  document.title = `${state.name} · admin`;
  byId("pause").ariaPressed = state.paused;
  byId("bots").max = state.max_players;
  setValue(byId("bots"), state.fill_to);
  setValue(byId("difficulty"), state.difficulty);
  const brains = new Set(state.players.map((player) => player.brain).filter(Boolean));
  if (brains.size) setValue(byId("brains"), brains.size === 1 ? [...brains][0] : "");
  showAlerts(state.warnings.map((entry) => `${timeOf(entry)}  ${entry.text}`));
}

function showLog() {
  const log = byId("log");
  for (const entry of state.log) {
    const parts = [make("time", {}, timeOf(entry)), make("bdi", {}, entry.text)];
    log.append(make("li", { className: entry.event }, ...parts));
    lastEntry = entry.number;
  }
  while (log.childElementCount > KEPT_LOG_LINES) log.firstChild.remove();
  if (followsLog) log.scrollTop = log.scrollHeight;
}

async function refresh() {
  if (!state) await setUp();
  const before = state;
  state = await get(`state?after=${lastEntry}`);
  if (before && state.ticks < before.ticks) location.reload(); // the server was started again
  showMatch();
  showLog();
  showPlayers(state);
  showTuning(state);
  await showMap(state);
}

async function poll() {
  let trouble = null;
  if (!document.hidden) await refresh().catch((error) => (trouble = error));
  if (trouble) showAlerts([`Lost touch with the server (${trouble.message}). Trying again…`]);
  document.body.classList.toggle("offline", trouble !== null);
  setTimeout(poll, trouble ? RETRY_MS : POLL_MS);
}

function onSubmit(formId, inputId, action, key) {
  byId(formId).onsubmit = async (event) => {
    event.preventDefault();
    if (await act(action, { [key]: byId(inputId).value.trim() })) byId(inputId).value = "";
  };
}

onSubmit("say-form", "say", "say", "text");
onSubmit("map-form", "map-name", "map", "map");
byId("log").onscroll = ({ target }) => {
  followsLog = target.scrollHeight - target.scrollTop < target.clientHeight + LOG_END_PX;
};
byId("pause").onclick = () => act(state.paused ? "resume" : "pause");
byId("difficulty").onchange = ({ target }) => act("difficulty", { difficulty: target.value });
byId("brains").onchange = ({ target }) => act("brain", { brain: target.value });
byId("bots").onchange = ({ target }) =>
  target.reportValidity() && act("bots", { players: target.valueAsNumber });
byId("restart").onclick = async () => {
  if (await ask("End this match and begin a new one?", "Restart")) act("restart");
};
poll();
