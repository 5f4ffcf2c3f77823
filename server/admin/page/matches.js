// The list of the server's matches, from which the host opens, adds and stops them.

import { ask, byId, keepingFocus, make, setList, setText, toast } from "./common.js";
import { phaseOf } from "./match.js";
import { act, get, link, pageOf } from "./server.js";

const POLL_MS = 1000;
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const [section, list, toggle] = ["matches-section", "matches", "matches-toggle"].map(byId);
let table = null;
let fetchedAt = -Infinity;

const showCount = (count) => setText(toggle, count > 1 ? `${count} matches` : "Matches");

function setOpen(isOpen) {
  section.hidden = !isOpen;
  toggle.ariaExpanded = isOpen;
  fetchedAt = -Infinity;
}

// Settles which match this page shows. Only a restart of the server may change that.
export async function chooseMatch() {
  const before = table;
  table = await get("matches", null);
  if (table.run === before?.run) return;
  const ports = table.matches.map((match) => match.port);
  if (!ports.length) {
    table = before;
    throw new Error("No match has started yet");
  }
  if (link.port === null || (before && !ports.includes(link.port))) link.port = ports[0];
  if (before) return;
  setOpen(ports.length > 1);
  draw();
  if (location.hash === "#matches") list.querySelector("[aria-current]")?.focus();
}

// For a page whose match has ended. Returns what to tell the host.
export function showEnded() {
  setOpen(true);
  showCount(table.matches.length);
  draw();
  const failure = table.failures.findLast(({ port }) => port === link.port);
  const fate = failure ? `has failed: ${failure.error}` : "has ended";
  return `The match on port ${link.port} ${fate}. Choose another.`;
}

export async function showMatches(state) {
  showCount(state.running_matches);
  if (section.hidden || performance.now() - fetchedAt < POLL_MS) return;
  fetchedAt = performance.now();
  await chooseMatch();
  keepingFocus(draw);
}

function makeCard(port) {
  const lines = [make("b"), make("small"), make("small")];
  return make("li", {}, make("a", { href: `${pageOf(port)}#matches` }, ...lines));
}

function draw() {
  const { matches } = table;
  const cards = setList(list, matches.map((match) => match.port), makeCard);
  const links = cards.map((card) => card.firstChild);
  matches.forEach((match, index) => {
    const score = match.has_teams ? ` ${match.score.join("–")}` : "";
    const late = match.late_ticks ? ` · ${match.late_ticks} late` : "";
    const texts = [
      match.name,
      `${match.port} · ${match.map} · ${phaseOf(match)}${score}`,
      `${match.humans} ${match.humans === 1 ? "person" : "people"} · ${match.bots} bots${late}`,
    ];
    texts.forEach((text, line) => setText(links[index].children[line], text));
    links[index].ariaCurrent = match.port === link.port ? "page" : null;
  });
  // The list is one stop for Tab, however long it is.
  const stop = links.find((each) => each === document.activeElement)
    ?? links.find((each) => each.ariaCurrent) ?? links[0];
  for (const each of links) each.tabIndex = each === stop ? 0 : -1;
  byId("copy-invite").disabled = !matches.some((match) => match.port === link.port);
}

list.onkeydown = (event) => {
  const links = [...list.querySelectorAll("a")];
  const stepped = links.indexOf(event.target) + STEPS[event.key];
  const next = links[{ Home: 0, End: links.length - 1 }[event.key] ?? stepped];
  if (!next || event.altKey) return;
  event.preventDefault();
  next.focus();
  draw();
};

toggle.onclick = () => setOpen(section.hidden);

byId("add-form").onsubmit = async (event) => {
  event.preventDefault();
  const [name, config] = ["add-name", "add-config"].map((id) => byId(id).value.trim() || null);
  if (byId("add").ariaBusy) return;
  byId("add").ariaBusy = true;
  if (await act("add", { name, config }, null)) event.target.reset();
  byId("add").ariaBusy = null;
  fetchedAt = -Infinity;
};

byId("copy-invite").onclick = async () => {
  const { invite } = table.matches.find((match) => match.port === link.port);
  try {
    await navigator.clipboard.writeText(invite);
    toast(`Copied the invite for port ${link.port}`, "good");
  } catch {
    toast("The browser keeps its clipboard shut here; “jetfall admin matches” prints it", "bad");
  }
};

byId("stop-all").onclick = async () => {
  const question = (waits) => `Stop the whole server ${waits ? "as its matches end" : "now"}?`;
  const answer = await ask(question, "Stop", { option: "Let the matches finish", isTicked: true });
  if (answer) act("stop", { after_match: answer.isTicked }, "all");
};
