// Calls to the server, and the few ways in which the page is changed. Text is never parsed as HTML.

const TOAST_MS = 4000;
const token = new URLSearchParams(location.search).get("token");
let toastTimer;

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function setText(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

// Leaves alone what the host is typing in.
export function setValue(input, value) {
  if (!input.matches(":focus")) input.value = value;
}

// Redraws a list only when its data has changed, so that a click is not lost to a redraw.
export function setList(element, data, makeItem) {
  const key = JSON.stringify(data);
  if (element.shownKey !== key) element.replaceChildren(...data.map(makeItem));
  element.shownKey = key;
}

export async function call(path, options = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`/api/${path}`, { headers, ...options });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const get = async (path) => (await call(path)).json();

export function toast(text, className) {
  Object.assign(byId("toast"), { textContent: text, className });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(byId("toast"), ""), TOAST_MS);
}

// Returns whether the server did it.
export async function act(action, values = {}) {
  try {
    const response = await call(action, { method: "POST", body: JSON.stringify(values) });
    toast((await response.json()).message, "good");
    return true;
  } catch (error) {
    toast(error.message, "bad");
    return false;
  }
}

export function ask(question, verb, { reason = false, address = false } = {}) {
  const dialog = byId("dialog");
  setText(byId("question"), question);
  setText(byId("confirm"), verb);
  dialog.querySelector("form").reset();
  byId("reason").hidden = !reason;
  byId("address-choice").hidden = !address;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}
