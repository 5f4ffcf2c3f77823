// A setting that the server holds, and the inputs that show it and change it.
// They follow the server, except while an edit is unsent or unanswered; then they are marked.

import { toast } from "./common.js";
import { link } from "./server.js";

const SIDEWAYS_PX = 12;
let edited = null; // the one field with an unsent edit

link.finishEdit = () => edited?.commit();

function read(input) {
  if (input.type === "checkbox") return input.checked;
  return input.matches("select") ? input.value : input.valueAsNumber;
}

function write(input, value) {
  if (!Object.is(read(input), value)) input[input.type === "checkbox" ? "checked" : "value"] = value;
}

export class Field {
  #inputs;
  #send;
  #source = null; // the input of the unsent edit
  #before = new Map(); // what each input showed before it
  #unanswered = 0;
  #answeredAtPoll = 0;
  value = null; // the server's
  onMark = () => {};

  // `send(value)` returns a promise of the server's answer.
  constructor(inputs, send) {
    [this.#inputs, this.#send] = [inputs, send];
    for (const input of inputs) {
      if (input.type === "range") ignoreScrolling(input, () => this.#before.get(input));
      input.addEventListener("input", () => this.#edit(input));
      for (const type of ["change", "blur", "pointerup"]) {
        const applies = type !== "pointerup" || input.type === "range";
        if (applies) input.addEventListener(type, () => this.commit());
      }
      input.addEventListener("pointercancel", () => input.type === "range" && this.#abandon());
      input.addEventListener("keydown", ({ key }) => {
        if (key === "Enter") this.commit();
        if (key === "Escape") this.#abandon();
      });
    }
  }

  // A state that was asked for before the answer came may not have the change yet.
  get isFollowing() {
    return !this.#source && !this.#unanswered && link.polls > this.#answeredAtPoll;
  }

  show(value) {
    this.value = value;
    if (this.isFollowing) this.#display(value);
    this.#mark();
  }

  async set(value) {
    this.#display(value);
    this.#unanswered += 1;
    this.#mark();
    await this.#send(value);
    this.#unanswered -= 1;
    this.#answeredAtPoll = link.polls;
    if (!link.isUp && !this.#source) this.#display(this.value);
  }

  commit() {
    const input = this.#source;
    if (!input) return;
    const value = read(input);
    const isRefused = input.type === "number" && !input.validity.valid;
    if (isRefused) toast(refusalOf(input), "bad");
    if (isRefused || value === this.#before.get(input)) return this.#abandon();
    this.#source = edited = null;
    this.set(value);
  }

  #edit(input) {
    if (edited !== this) link.finishEdit();
    [edited, this.#source] = [this, input];
    if (input.type === "range") for (const each of this.#inputs) write(each, read(input));
    this.#mark();
  }

  #abandon() {
    if (!this.#source) return;
    this.#source = edited = null;
    for (const [input, value] of this.#before) write(input, value);
    this.show(this.value);
  }

  #display(value) {
    for (const input of this.#inputs) {
      write(input, value);
      this.#before.set(input, read(input));
    }
  }

  #mark() {
    for (const input of this.#inputs) input.classList.toggle("unsent", !this.isFollowing);
    this.onMark();
  }
}

// Checked here, so that one bad value does not take down the others that are gathered with it.
function refusalOf({ id, min, max, step }) {
  return `${id} must be ${step === "1" ? "a whole number " : ""}from ${min} to ${max}`;
}

// A finger moves a slider only by a sideways drag. A scroll or a tap that starts on it does not.
function ignoreScrolling(slider, restingValue) {
  let touch = null;
  slider.addEventListener("keydown", () => (touch = null));
  slider.addEventListener("pointerdown", ({ pointerType, screenX, screenY }) => {
    touch = pointerType === "mouse" ? null : { screenX, screenY, isDrag: false };
  });
  slider.addEventListener("pointermove", ({ screenX, screenY }) => {
    if (!touch) return;
    const [across, down] = [Math.abs(screenX - touch.screenX), Math.abs(screenY - touch.screenY)];
    touch.isDrag ||= across > SIDEWAYS_PX && across > 2 * down;
  });
  slider.addEventListener("pointercancel", () => touch && (touch.isDrag = false));
  slider.addEventListener("input", (event) => {
    if (!touch || touch.isDrag) return;
    slider.value = restingValue();
    event.stopImmediatePropagation();
  });
}
