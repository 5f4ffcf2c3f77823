// The list of bans.

import { byId, make, setList, setText } from "./common.js";
import { act } from "./server.js";

const LINGER_MS = 1000; // a lifted ban keeps its place, so that a second click does not hit the next
const lingering = new Map();

const keyOf = (ban) => JSON.stringify(ban);

export function showBans(bans) {
  const shown = new Map([...bans.map((ban) => [keyOf(ban), ban]), ...lingering]);
  const keys = [...shown.keys()].sort((one, other) => shown.get(one).number - shown.get(other).number);
  byId("bans-section").hidden = !keys.length;
  setList(byId("bans"), keys, (key) => makeBan(shown.get(key)));
}

function makeBan(ban) {
  const text = [ban.name, ban.address, ban.reason].filter(Boolean).join(" · ");
  const lift = make("button", { ariaLabel: `Lift the ban on ${ban.name}` }, "Lift");
  lift.onclick = async () => {
    if (lingering.has(keyOf(ban))) return;
    lingering.set(keyOf(ban), ban);
    if (await act("unban", { number: ban.number })) setText(lift, "Lifted");
    setTimeout(() => lingering.delete(keyOf(ban)), LINGER_MS);
  };
  return make("li", { className: "row" }, make("span", { className: "wide" }, text), lift);
}
