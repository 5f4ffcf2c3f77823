// The table of players, what can be done to the chosen one, and the bans.

import { act, ask, byId, make, setList, setText, setValue } from "./common.js";

// From these on, a figure is shown as fair, then as bad.
const PING_GRADES_MS = [120, 250];
const LOSS_GRADES = [0.02, 0.08];
const COLUMNS = 6;

export const choice = { id: null, isPlacing: false };
const rows = new Map();
let latest = [];

const chosen = () => latest.find((player) => player.id === choice.id);
const grade = (value, [fair, bad]) => (value >= bad ? "bad" : value >= fair ? "fair" : "good");
const percent = (share) => (share === null ? "–" : (100 * share).toFixed(1));
const order = (player) => `${+player.is_bot} ${player.team === "red" ? 0 : 1} ${player.name}`;

export function showPlayers(state) {
  latest = state.players.toSorted((one, other) => order(one).localeCompare(order(other)));
  const ids = latest.map((player) => player.id);
  for (const id of rows.keys()) if (!ids.includes(id)) rows.delete(id);
  for (const id of ids) if (!rows.has(id)) rows.set(id, makeRow(id));
  setList(byId("players"), ids, (id) => rows.get(id));
  showChoice();
  const people = `${state.humans} ${state.humans === 1 ? "person" : "people"}`;
  setText(byId("head-count"), `${people}, ${state.bots} bots, ${state.max_players} seats`);
  byId("bans-section").hidden = !state.bans.length;
  setList(byId("bans"), state.bans, makeBan);
}

function makeRow(id) {
  const choose = () => {
    Object.assign(choice, { id, isPlacing: false });
    showChoice();
  };
  const cells = Array.from({ length: COLUMNS }, () => make("td"));
  const onkeydown = ({ key }) => key === "Enter" && choose();
  return make("tr", { tabIndex: 0, onclick: choose, onkeydown }, ...cells);
}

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

function fillRow(player) {
  const row = rows.get(player.id);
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
  if (!player) choice.isPlacing = false;
  setText(byId("chosen"), player?.name ?? "Pick a player");
  byId("swap").disabled = byId("place").disabled = !player?.team;
  byId("kick").disabled = byId("ban").disabled = !player;
  byId("kick").hidden = byId("ban").hidden = Boolean(player?.is_bot);
  byId("brain").hidden = !player?.is_bot;
  if (player?.is_bot) setValue(byId("brain"), player.brain);
  byId("place").ariaPressed = choice.isPlacing;
}

function makeBan({ number, name, address, reason }) {
  const text = [name, address, reason].filter(Boolean).join(" · ");
  const lift = make("button", { onclick: () => act("unban", { number }) }, "Lift");
  return make("li", { className: "row" }, make("span", { className: "wide" }, text), lift);
}

byId("swap").onclick = () =>
  act("team", { player: choice.id, team: chosen().team === "red" ? "blue" : "red" });

byId("brain").onchange = ({ target }) => act("brain", { brain: target.value, player: choice.id });

byId("place").onclick = () => {
  choice.isPlacing = !choice.isPlacing;
  showChoice();
};

byId("kick").onclick = async () => {
  const { id, name } = chosen();
  if (await ask(`Kick ${name}?`, "Kick", { reason: true })) {
    act("kick", { player: id, reason: byId("reason").value });
  }
};

byId("ban").onclick = async () => {
  const { id, name } = chosen();
  if (await ask(`Ban ${name}?`, "Ban", { reason: true, address: true })) {
    act("ban", { player: id, reason: byId("reason").value, address: byId("address").checked });
  }
};
