// The few ways in which the page is changed. Text is never parsed as HTML.

const TOAST_MS = 4000;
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

// Keeps one child for each key for as long as it is listed, so that no click or focus is lost.
// Returns the children.
export function setList(element, keys, makeItem) {
  const before = element.itemsByKey ?? new Map();
  element.itemsByKey = new Map(keys.map((key) => [key, before.get(key) ?? makeItem(key)]));
  for (const [key, item] of before) if (!element.itemsByKey.has(key)) item.remove();
  const items = [...element.itemsByKey.values()];
  items.forEach((item, index) => {
    if (element.children[index] !== item) element.insertBefore(item, element.children[index]);
  });
  return items;
}

// If `redraw` moves the focused element, it keeps the focus. If it takes it away, its section gets it.
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const section = focused.closest("section");
  redraw();
  if (!section) return;
  const isUsable = (element) =>
    element.checkVisibility({ visibilityProperty: true }) && !element.disabled;
  const heir = [focused, section, section.parentElement].find(isUsable);
  if (heir !== document.activeElement) heir.focus({ preventScroll: true });
}

export function toast(text, className) {
  Object.assign(byId("toast"), { textContent: text, className });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(byId("toast"), ""), TOAST_MS);
}

// `question` may be a function of whether the option is ticked. Returns null for Cancel.
export function ask(question, verb, { reason = false, option = "", isTicked = false } = {}) {
  const [dialog, box] = [byId("dialog"), byId("option")];
  dialog.querySelector("form").reset();
  box.checked = isTicked;
  box.onchange = () => setText(byId("question"), question.call ? question(box.checked) : question);
  box.onchange();
  setText(byId("confirm"), verb);
  setText(byId("option-text"), option);
  byId("reason").hidden = !reason;
  box.parentElement.hidden = !option;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const answer = () => ({ reason: byId("reason").value, isTicked: box.checked });
    dialog.onclose = () => resolve(dialog.returnValue === "yes" ? answer() : null);
  });
}

// The second click of a double click would undo the first, or land on whatever took its place.
function ignoreRepeat(event) {
  if ((event.detail > 1 || event.repeat) && event.target.closest("button")) {
    event.preventDefault();
    event.stopPropagation();
  }
}
addEventListener("click", ignoreRepeat, true);
addEventListener("keydown", (event) => event.key === "Enter" && ignoreRepeat(event), true);
