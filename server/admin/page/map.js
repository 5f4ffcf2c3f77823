// The live map: relief, buildings, flags, and players with the way that they are going.

import { byId, setText } from "./common.js";
import { choice } from "./players.js";
import { act, call, get } from "./server.js";

const TEAM_COLOURS = { red: "#ff6a48", blue: "#4a9dff" };
const MARGIN_M = 40;
const HEADING_S = 1.2;
const PICK_PX = 16;
const STEP_M = 20;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const PLACING_HINT = "Click the place, or use the arrows and Enter";
const canvas = byId("map");
const pen = canvas.getContext("2d");
let loaded = null;
let isLoading = false;
let view = null;
let cursor = null; // where Enter would place the chosen player
let players = [];

const toPixels = ([x, y]) => [view.left + x * view.scale, view.bottom - y * view.scale];

// Apart from the polls, since a large map's picture is slow. After a failure the next poll tries again.
async function load(hash) {
  isLoading = true;
  try {
    const relief = await createImageBitmap(await (await call("relief.png")).blob());
    loaded = { hash, relief, ...(await get("layout")) };
  } catch {
    loaded = null;
  }
  isLoading = false;
}

export function showMap(state) {
  players = state.players.filter((player) => player.alive);
  setText(byId("map-hint"), choice.isPlacing ? PLACING_HINT : state.map);
  canvas.classList.toggle("placing", choice.isPlacing);
  if (!choice.isPlacing) cursor = null;
  if (loaded?.hash !== state.map_hash) {
    view = null;
    if (!isLoading) load(state.map_hash);
    return;
  }
  fit();
  drawGround();
  players.toReversed().forEach(drawPlayer);
  state.flags.forEach(drawFlag);
  if (cursor) drawCursor();
}

function fit() {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [west, south, east, north] = loaded.area;
  const scale = Math.min(width / (east - west + MARGIN_M), height / (north - south + MARGIN_M));
  const left = (width - (west + east) * scale) / 2;
  view = { scale, left, bottom: (height + (south + north) * scale) / 2 };
}

function drawGround() {
  const [width, depth] = loaded.size_m;
  const [west, south, east, north] = loaded.area;
  const { scale } = view;
  pen.globalAlpha = 0.62;
  pen.drawImage(loaded.relief, ...toPixels([0, depth]), width * scale, depth * scale);
  pen.globalAlpha = 1;
  pen.strokeStyle = "#fff6";
  pen.setLineDash([4, 4]);
  pen.strokeRect(...toPixels([west, north]), (east - west) * scale, (north - south) * scale);
  pen.setLineDash([]);
  for (const { at, size, yaw, team } of loaded.structures) {
    pen.save();
    pen.translate(...toPixels(at));
    pen.rotate((-yaw * Math.PI) / 180);
    pen.fillStyle = `${Object.values(TEAM_COLOURS)[team] ?? "#cccccc"}90`;
    pen.fillRect((-size[0] * scale) / 2, (-size[1] * scale) / 2, size[0] * scale, size[1] * scale);
    pen.restore();
  }
}

function paint(path, fill, stroke, lineWidth = 1.5) {
  Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth });
  pen.fill(path);
  pen.stroke(path);
}

function drawPlayer({ id, name, team, at, velocity, is_bot }) {
  const [x, y] = toPixels(at);
  const ahead = toPixels(at.map((metres, axis) => metres + velocity[axis] * HEADING_S));
  const isChosen = id === choice.id;
  const dot = new Path2D();
  dot.arc(x, y, is_bot && !isChosen ? 4 : 5.5, 0, 2 * Math.PI);
  paint(new Path2D(`M${x} ${y}L${ahead}`), "transparent", TEAM_COLOURS[team], 2);
  paint(dot, TEAM_COLOURS[team], isChosen ? "#5fd4b0" : is_bot ? "#0d1117" : "#fff");
  if (is_bot && !isChosen) return;
  Object.assign(pen, { font: "600 11px system-ui", textAlign: "center", lineJoin: "round" });
  Object.assign(pen, { strokeStyle: "#0d1117", fillStyle: "#fff", lineWidth: 3 });
  const half = pen.measureText(name).width / 2 + 2;
  const middle = Math.min(Math.max(x, half), canvas.clientWidth - half);
  pen.strokeText(name, middle, y + 18);
  pen.fillText(name, middle, y + 18);
}

function drawFlag({ at, state }, team) {
  if (state === "absent") return;
  const [x, y] = toPixels(at);
  const pennant = new Path2D(`M${x} ${y}v-20l13 5l-13 5z`);
  paint(pennant, Object.values(TEAM_COLOURS)[team], state === "home" ? "#fff" : "#ffd84a");
}

function drawCursor() {
  const [x, y] = toPixels(cursor);
  paint(new Path2D(`M${x - 9} ${y}h18M${x} ${y - 9}v18`), "transparent", "#ffd84a", 2);
}

function place([x, y]) {
  choice.isPlacing = false;
  act("move", { player: choice.id, x, y });
}

canvas.onkeydown = (event) => {
  const { key } = event;
  if (!view || !choice.isPlacing || !(key in ARROWS || key === "Enter" || key === "Escape")) return;
  event.preventDefault();
  const [west, south, east, north] = loaded.area;
  cursor ??= [(west + east) / 2, (south + north) / 2];
  if (key in ARROWS) {
    const step = event.shiftKey ? 5 * STEP_M : STEP_M;
    const [x, y] = cursor.map((metres, axis) => metres + ARROWS[key][axis] * step);
    cursor = [Math.min(Math.max(x, west), east), Math.min(Math.max(y, south), north)];
    return;
  }
  if (key === "Enter") place(cursor);
  choice.isPlacing = false;
  byId("place").focus();
};

canvas.onclick = ({ offsetX, offsetY }) => {
  if (!view) return;
  if (choice.isPlacing) {
    place([(offsetX - view.left) / view.scale, (view.bottom - offsetY) / view.scale]);
    return;
  }
  const distance = (player) => {
    const [x, y] = toPixels(player.at);
    return Math.hypot(x - offsetX, y - offsetY);
  };
  const near = players.filter((player) => distance(player) < PICK_PX);
  choice.id = near.sort((one, other) => distance(one) - distance(other))[0]?.id ?? null;
};
