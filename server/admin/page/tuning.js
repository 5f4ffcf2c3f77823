// The variants, and a slider for each tuning value.

import { ask, byId, make, setList, setText } from "./common.js";
import { Field } from "./field.js";
import { act, get, inTurn, link, tune } from "./server.js";

const SLIDER_STEPS = 200;
const groups = new Map();
const rotate = new Field([byId("rotate")], (on) => act("rotate", { on }));
let knobs = [];

export function buildKnobs(declared) {
  const wasOpen = [...groups.keys()].filter((heading) => groups.get(heading).open);
  groups.clear();
  knobs = declared.map((knob) => {
    const [heading, key] = knob.name.split(".");
    if (!groups.has(heading)) {
      const open = wasOpen.length ? wasOpen.includes(heading) : !groups.size;
      groups.set(heading, make("details", { open }, make("summary", {}, heading, make("small"))));
    }
    const made = makeKnob(knob, key.replaceAll("_", " "));
    groups.get(heading).append(made.row);
    return made;
  });
  byId("knobs").replaceChildren(...groups.values());
}

function makeKnob(declared, title) {
  const { name, low: min, high: max, whole, config } = declared;
  const step = whole ? 1 : 10 ** Math.floor(Math.log10((max - min) / SLIDER_STEPS));
  const slider = make("input", { type: "range", min, max, step, name, ariaLabel: name });
  const limits = { min, max, step: whole ? 1 : "any", required: true };
  const number = make("input", { type: "number", id: name, ...limits });
  const field = new Field([slider, number], (value) => tune(name, value));
  const reset = make("button", { title: `Back to ${config}`, ariaLabel: `Reset ${name}` }, "↺");
  reset.onclick = ({ detail }) => {
    link.finishEdit();
    field.set(config);
    if (!detail) number.focus(); // pressed by key, and about to be hidden
  };
  const label = make("label", { htmlFor: name, title: name }, title);
  const note = make("em");
  const meaning = make("small", {}, declared.meaning + (declared.unit && ` (${declared.unit})`), note);
  const row = make("div", { className: "knob" }, label, slider, number, reset, meaning);
  const words = `${name} ${title} ${declared.meaning}`.toLowerCase();
  const knob = { ...declared, row, field, words, inForce: null };
  field.onMark = () => {
    const isInForce = field.isFollowing && field.value === knob.inForce;
    row.classList.toggle("coming", !isInForce);
    setText(note, isInForce ? "" : `${knob.inForce} in force`);
  };
  return knob;
}

export function showTuning(state) {
  for (const knob of knobs) {
    knob.inForce = state.tuning_in_force[knob.name] ?? knob.default;
    knob.field.show(state.tuning[knob.name] ?? knob.default);
    knob.row.classList.toggle("changed", knob.field.value !== knob.config);
  }
  filterKnobs();
  const when = state.paused ? "after the pause" : `at tick ${state.change_tick}`;
  setText(byId("change"), state.change_tick ? `changes ${when}` : "");
  byId("variants-section").hidden = !state.variants.length;
  rotate.show(state.rotate);
  const buttons = setList(byId("variants"), state.variants.map(({ name }) => name), makeVariant);
  state.variants.forEach((variant, index) => fillVariant(buttons[index], variant, state));
}

function filterKnobs() {
  const wanted = byId("filter").value.toLowerCase().split(" ");
  for (const { row, words } of knobs) {
    const isLeftOut = byId("changed-only").checked && !row.matches(".changed, :focus-within");
    row.hidden = isLeftOut || !wanted.every((word) => words.includes(word));
  }
  for (const group of groups.values()) {
    const changed = group.querySelectorAll(".changed").length;
    group.hidden = !group.querySelector(".knob:not([hidden])");
    setText(group.querySelector("summary small"), changed ? `${changed} changed` : "");
  }
}

function makeVariant(name) {
  const onclick = () => act("variant", { name });
  return make("button", { onclick }, make("b", {}, name), make("small"));
}

function fillVariant(button, { name, changes, ratings, stars_mean }, state) {
  const isComing = name === state.variant && name !== state.variant_in_force;
  const rated = ratings ? `★ ${stars_mean.toFixed(1)} from ${ratings}` : "No ratings yet";
  button.title = Object.entries(changes).map((pair) => pair.join(" = ")).join("\n");
  button.ariaPressed = name === state.variant_in_force;
  button.classList.toggle("unsent", isComing);
  setText(button.lastChild, isComing ? "On its way" : rated);
}

byId("filter").oninput = byId("changed-only").onchange = () => {
  const isFiltered = byId("filter").value !== "" || byId("changed-only").checked;
  for (const group of groups.values()) group.open = isFiltered;
  filterKnobs();
};

byId("untune").onclick = async () => {
  if (await ask("Go back to the config's values, with no variant?", "Reset")) act("untune");
};

byId("save").onclick = () =>
  inTurn(async () => {
    const href = URL.createObjectURL(new Blob([(await get("config")).toml]));
    make("a", { href, download: "jetfall.toml" }).click();
  });
