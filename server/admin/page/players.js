// The table of players, and what can be done to the chosen one.

import { showBans } from "./bans.js";
import { ask, byId, make, setList, setText } from "./common.js";
import { Field } from "./field.js";
import { act, get, inTurn } from "./server.js";

// From these on, a figure is shown as fair, then as bad.
const PING_GRADES_MS = [120, 250];
const LOSS_GRADES = [0.02, 0.08];
const COLUMNS = 6;

export const choice = { id: null, isPlacing: false };
const botBrain = new Field([byId("brain")], (brain) => act("brain", { brain, player: choice.id }));
let rows = [];
let latest = [];

const chosen = () => latest.find((player) => player.id === choice.id);
const grade = (value, [fair, bad]) => (value >= bad ? "bad" : value >= fair ? "fair" : "good");
const percent = (share) => (share === null ? "–" : (100 * share).toFixed(1));
const order = (player) => `${+player.is_bot} ${player.team === "red" ? 0 : 1} ${player.name}`;

export function showPlayers(state) {
  latest = state.players.toSorted((one, other) => order(one).localeCompare(order(other)));
  rows = setList(byId("players"), latest.map((player) => player.id), makeRow);
  showChoice();
  const people = `${state.humans} ${state.humans === 1 ? "person" : "people"}`;
  setText(byId("head-count"), `${people}, ${state.bots} bots, ${state.max_players} seats`);
  showBans(state.bans);
}

function choose(id) {
  Object.assign(choice, { id, isPlacing: false });
  showChoice();
}

function makeRow(id) {
  const cells = Array.from({ length: COLUMNS }, () => make("td"));
  return make("tr", { onclick: () => choose(id) }, ...cells);
}

// The table is one Tab stop. The arrows pick a player in it.
byId("players").onkeydown = (event) => {
  const [at, last] = [rows.indexOf(event.target), rows.length - 1];
  const steps = { Enter: at, " ": at, ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: last };
  if (!(event.key in steps)) return;
  event.preventDefault();
  const index = Math.min(Math.max(steps[event.key], 0), last);
  choose(latest[index].id);
  rows[index].focus();
};

function cellsOf({ name, team, score, kills, deaths, link, is_ready, brain }) {
  const own = [[name, team], [score ?? ""], [team ? `${kills}/${deaths}` : "watching"]];
  if (!link) return [...own, ["bot"], [brain.split(/[\\/]/).pop()], [""]];
  if (!is_ready || link.rtt_ms === null) return [...own, ["joining"], [""], [""]];
  const loss = `${percent(link.loss_up)}/${percent(link.loss_down)}%`;
  return [
    ...own,
    [`${Math.round(link.rtt_ms)} ms`, grade(link.rtt_ms, PING_GRADES_MS)],
    [loss, grade(Math.max(link.loss_up, link.loss_down), LOSS_GRADES)],
    [link.starved],
  ];
}

function fillRow(player, index) {
  const row = rows[index];
  row.ariaCurrent = player.id === choice.id;
  row.className = `${player.is_bot ? "bot" : "person"} ${player.id === choice.id ? "chosen" : ""}`;
  row.title = [player.name, player.team, player.frame, player.address].filter(Boolean).join(" · ");
  cellsOf(player).forEach(([text, className], column) => {
    setText(row.cells[column], text);
    row.cells[column].className = className ?? "";
  });
}

function showChoice() {
  const player = chosen();
  latest.forEach(fillRow);
  const tabStop = rows.find((row) => row === document.activeElement) ?? rows[latest.indexOf(player)];
  for (const row of rows) row.tabIndex = row === (tabStop ?? rows[0]) ? 0 : -1;
  if (!player) choice.isPlacing = false;
  setText(byId("chosen"), player?.name ?? "Pick a player");
  byId("swap").disabled = byId("place").disabled = !player?.team;
  byId("kick").disabled = byId("ban").disabled = !player;
  byId("kick").hidden = byId("ban").hidden = Boolean(player?.is_bot);
  byId("brain").hidden = !player?.is_bot;
  if (player?.is_bot) botBrain.show(player.brain);
  byId("place").ariaPressed = choice.isPlacing;
}

byId("swap").onclick = () =>
  act("team", { player: choice.id, team: chosen().team === "red" ? "blue" : "red" });

byId("place").onclick = () => {
  choice.isPlacing = !choice.isPlacing;
  showChoice();
  if (choice.isPlacing) byId("map").focus();
};

byId("kick").onclick = async () => {
  const { id, name } = chosen();
  const answer = await ask(`Kick ${name}?`, "Kick", { reason: true });
  if (answer) act("kick", { player: id, reason: answer.reason });
};

byId("ban").onclick = async () => {
  const { id, name } = chosen();
  const struck = await inTurn(() => get(`ban?player=${encodeURIComponent(id)}`));
  if (!struck) return;
  const question = (byAddress) => {
    const others = byAddress ? struck.with_address : struck.with_key;
    const why = byAddress ? "the same key or address" : "the same key";
    return `Ban ${name}?${others.length ? ` This also bans ${others.join(", ")}, with ${why}.` : ""}`;
  };
  const option = "Also everybody at the same IP address";
  const answer = await ask(question, "Ban", { reason: true, option });
  if (answer) act("ban", { player: id, reason: answer.reason, address: answer.isTicked });
};
