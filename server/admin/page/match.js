// The score, the server's figures, and the controls of the match.

import { ask, byId, make, setList, setText } from "./common.js";
import { Field } from "./field.js";
import { act } from "./server.js";

const PHASES = { warm_up: "warm-up", playing: "playing", over: "match over" };
const MIXED = "";
const BY_PLUGIN = "custom";
let state = null;

const milliseconds = (value) => (value === null ? "–" : `${value.toFixed(2)} ms`);
const bots = new Field([byId("bots")], (players) => act("bots", { players }));
const skill = new Field([byId("difficulty")], (difficulty) => act("difficulty", { difficulty }));
const mode = new Field([byId("mode")], changeMode);
const everyBrain = new Field([byId("brains")], (brain) => act("brain", { brain }));

async function changeMode(name) {
  if (await ask(`End this match and begin one of ${name}?`, "Change")) await act("mode", { mode: name });
}

export function offerChoices({ maps, modes, difficulties, brains }) {
  const lists = {
    maps,
    mode: [...modes, BY_PLUGIN],
    difficulty: difficulties,
    brain: brains,
    brains: [...brains, MIXED],
  };
  const makeOption = (value) =>
    make("option", { value, hidden: value === MIXED || value === BY_PLUGIN }, value || "mixed");
  for (const [id, values] of Object.entries(lists)) setList(byId(id), values, makeOption);
}

export function phaseOf({ paused, overtime, phase, stops_after_match }) {
  const name = paused ? "paused" : overtime && phase === "playing" ? "overtime" : PHASES[phase];
  return stops_after_match ? `${name}, last match` : name;
}

export function showMatch(latest) {
  state = latest;
  const seconds = Math.ceil(state.seconds_left);
  const hasOthers = state.running_matches > 1;
  const place = hasOthers ? `Port ${state.port} · match` : "Match";
  const texts = {
    name: state.name,
    subtitle: `${place} ${state.match} on ${state.map} · ${state.mode} · tick ${state.tick}`,
    red: state.score[0],
    blue: state.score[1],
    clock: `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`,
    phase: phaseOf(state),
    "tick-mean": milliseconds(state.tick_ms_mean),
    "tick-p99": milliseconds(state.tick_ms_p99),
    late: state.late_ticks,
    bookmarks: state.bookmarks,
    pause: state.paused ? "Resume" : "Pause",
    stop: state.stops_after_match ? "Cancel stop" : hasOthers ? "Remove…" : "Stop…",
    "change-map": state.loading_map === null ? "Change" : "Loading…",
  };
  for (const [id, text] of Object.entries(texts)) setText(byId(id), text);
  document.title = `${state.name} · admin`;
  byId("pause").ariaPressed = state.paused;
  byId("stop").ariaPressed = state.stops_after_match;
  byId("bots").max = state.max_players;
  byId("red").hidden = byId("blue").hidden = !state.has_teams;
  mode.show(state.mode);
  bots.show(state.fill_to);
  skill.show(state.difficulty);
  const brains = new Set(state.players.map((player) => player.brain).filter(Boolean));
  everyBrain.show(brains.size > 1 ? MIXED : ([...brains][0] ?? state.brain));
}

// The field is emptied at once, so that nothing is sent twice, and gets a refused text back.
function onSubmit(formId, input, action, key) {
  byId(formId).onsubmit = async (event) => {
    event.preventDefault();
    const text = input.value;
    input.value = "";
    if (!(await act(action, { [key]: text.trim() }))) input.value ||= text;
  };
}

onSubmit("say-form", byId("say"), "say", "text");
onSubmit("map-form", byId("map-name"), "map", "map");

byId("pause").onclick = () => act(state?.paused ? "resume" : "pause");

byId("restart").onclick = async () => {
  if (await ask("End this match and begin a new one?", "Restart")) act("restart");
};

byId("stop").onclick = async () => {
  if (state?.stops_after_match) return act("cancel_stop");
  const hasOthers = state?.running_matches > 1;
  const [verb, subject] = hasOthers ? ["Remove", state.name] : ["Stop", "the server"];
  const question = (waits) => `${verb} ${subject} ${waits ? "after this match" : "now"}?`;
  const answer = await ask(question, verb, { option: "Let the match finish", isTicked: true });
  if (answer) act(verb.toLowerCase(), { after_match: answer.isTicked });
};
