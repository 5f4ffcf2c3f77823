// The live map: relief, buildings, flags, and players with the way that they are going.

import { act, byId, call, get, setText } from "./common.js";
import { choice } from "./players.js";

const TEAM_COLOURS = { red: "#ff6a48", blue: "#4a9dff" };
const MARGIN_M = 40;
const HEADING_S = 1.2;
const PICK_PX = 16;
const canvas = byId("map");
const pen = canvas.getContext("2d");
let loaded = null;
let view = null;
let players = [];

const toPixels = ([x, y]) => [view.left + x * view.scale, view.bottom - y * view.scale];

export async function showMap(state) {
  if (loaded?.hash !== state.map_hash) {
    const relief = await createImageBitmap(await (await call("relief.png")).blob());
    loaded = { hash: state.map_hash, relief, ...(await get("layout")) };
  }
  players = state.players.filter((player) => player.alive);
  fit();
  drawGround();
  players.toReversed().forEach(drawPlayer);
  state.flags.forEach(drawFlag);
  canvas.classList.toggle("placing", choice.isPlacing);
  setText(byId("map-hint"), choice.isPlacing ? "Click where the player should be" : state.map);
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
  pen.strokeText(name, x, y + 18);
  pen.fillText(name, x, y + 18);
}

function drawFlag({ at, state }, team) {
  const [x, y] = toPixels(at);
  const pennant = new Path2D(`M${x} ${y}v-20l13 5l-13 5z`);
  paint(pennant, Object.values(TEAM_COLOURS)[team], state === "home" ? "#fff" : "#ffd84a");
}

canvas.onclick = ({ offsetX, offsetY }) => {
  if (!view) return;
  if (choice.isPlacing) {
    const [x, y] = [(offsetX - view.left) / view.scale, (view.bottom - offsetY) / view.scale];
    choice.isPlacing = false;
    act("move", { player: choice.id, x, y });
    return;
  }
  const distance = (player) => {
    const [x, y] = toPixels(player.at);
    return Math.hypot(x - offsetX, y - offsetY);
  };
  const near = players.filter((player) => distance(player) < PICK_PX);
  choice.id = near.sort((one, other) => distance(one) - distance(other))[0]?.id ?? null;
};
