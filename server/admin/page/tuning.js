// The variants, and a slider for each tuning value.

import { act, ask, byId, get, make, setList, setText, setValue, toast } from "./common.js";

const GATHER_MS = 300; // changes this close together go as one
const SLIDER_STEPS = 200;
const knobs = [];
const groups = new Map();
const inHand = new Set(); // being dragged or sent, so not to be overwritten by the server's value
let gathered = {};
let gatherTimer;

export function buildKnobs(declared) {
  for (const knob of declared) {
    const [heading, key] = knob.name.split(".");
    if (!groups.has(heading)) {
      const summary = make("summary", {}, heading, make("small"));
      groups.set(heading, make("details", { open: !groups.size }, summary));
    }
    knobs.push(makeKnob(knob, key.replaceAll("_", " ")));
    groups.get(heading).append(knobs.at(-1).row);
  }
  byId("knobs").replaceChildren(...groups.values());
}

function makeKnob(knob, title) {
  const { name, low: min, high: max, whole } = knob;
  const step = whole ? 1 : 10 ** Math.floor(Math.log10((max - min) / SLIDER_STEPS));
  const slider = make("input", { type: "range", min, max, step, name, ariaLabel: name });
  const number = make("input", { type: "number", min, max, step: whole ? 1 : "any", id: name });
  const reset = make("button", { title: `Back to ${knob.default}` }, "↺");
  slider.oninput = () => {
    inHand.add(name);
    number.value = slider.value;
  };
  slider.onchange = () => change(name, slider.valueAsNumber);
  number.onchange = () => number.value !== "" && change(name, number.valueAsNumber);
  reset.onclick = () => change(name, knob.default);
  const label = make("label", { htmlFor: name, title: name }, title);
  const meaning = make("small", {}, knob.meaning + (knob.unit && ` (${knob.unit})`));
  const row = make("div", { className: "knob" }, label, slider, number, reset, meaning);
  const words = `${name} ${title} ${knob.meaning}`.toLowerCase();
  return { ...knob, row, slider, number, words };
}

function change(name, value) {
  gathered[name] = value;
  inHand.add(name);
  clearTimeout(gatherTimer);
  gatherTimer = setTimeout(async () => {
    const values = gathered;
    gathered = {};
    await act("tune", { values });
    Object.keys(values).forEach((sent) => inHand.delete(sent));
  }, GATHER_MS);
}

export function showTuning(state) {
  for (const knob of knobs) {
    if (inHand.has(knob.name)) continue;
    const value = state.tuning[knob.name] ?? knob.default;
    knob.slider.value = value;
    setValue(knob.number, value);
    knob.row.classList.toggle("changed", value !== knob.default);
  }
  filterKnobs();
  setText(byId("change"), state.change_tick ? `changes at tick ${state.change_tick}` : "");
  byId("variants-section").hidden = !state.variants.length;
  byId("rotate").checked = state.rotate;
  const variants = state.variants.map((each) => ({ ...each, isOn: each.name === state.variant }));
  setList(byId("variants"), variants, makeVariant);
}

function filterKnobs() {
  const wanted = byId("filter").value.toLowerCase().split(" ");
  for (const { row, words } of knobs) {
    const isLeftOut = byId("changed-only").checked && !row.classList.contains("changed");
    row.hidden = isLeftOut || !wanted.every((word) => words.includes(word));
  }
  for (const group of groups.values()) {
    const changed = group.querySelectorAll(".changed").length;
    group.hidden = !group.querySelector(".knob:not([hidden])");
    setText(group.querySelector("summary small"), changed ? `${changed} changed` : "");
  }
}

function makeVariant({ name, changes, ratings, stars_mean, isOn }) {
  const title = Object.entries(changes).map((pair) => pair.join(" = ")).join("\n");
  const rated = ratings ? `★ ${stars_mean.toFixed(1)} from ${ratings}` : "No ratings yet";
  const properties = { title, ariaPressed: isOn, onclick: () => act("variant", { name }) };
  return make("button", properties, make("b", {}, name), make("small", {}, rated));
}

byId("filter").oninput = byId("changed-only").onchange = () => {
  const isFiltered = byId("filter").value !== "" || byId("changed-only").checked;
  for (const group of groups.values()) group.open = isFiltered;
  filterKnobs();
};

byId("rotate").onchange = ({ target }) => act("rotate", { on: target.checked });

byId("untune").onclick = async () => {
  if (await ask("Go back to the starting values, with no variant?", "Reset")) act("untune");
};

byId("save").onclick = async () => {
  try {
    const href = URL.createObjectURL(new Blob([(await get("config")).toml]));
    make("a", { href, download: "jetfall.toml" }).click();
  } catch (error) {
    toast(error.message, "bad");
  }
};
