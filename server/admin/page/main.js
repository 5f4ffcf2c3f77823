// Asks for the server's state while the page can be seen, and says so when none comes.

import { byId, keepingFocus, make, setList, setText } from "./common.js";
import { lastEntry, noteRestart, showLog, timeOf } from "./log.js";
import { showMap } from "./map.js";
import { offerChoices, showMatch } from "./match.js";
import { chooseMatch, showEnded, showMatches } from "./matches.js";
import { showPlayers } from "./players.js";
import { get, getState, link } from "./server.js";
import { buildKnobs, showTuning } from "./tuning.js";

const POLL_MS = 250;
const RETRY_MS = 1000;
const UNAUTHORIZED = 401;
const NOT_FOUND = 404;
const ADVICE = "run “jetfall admin url” on its machine, and open the address that it prints.";
const LOST = `Lost touch with the server, so nothing here is live. Trying again… If it was started again, ${ADVICE}`;
const OUTDATED = `The server no longer takes this page's token. It was probably started again: ${ADVICE}`;
let run = null;

async function refresh() {
  if (run === null || !link.isUp) await chooseMatch();
  const state = await getState(lastEntry);
  if (state.run !== run) {
    await chooseMatch();
    const choices = await get("choices");
    buildKnobs(choices.knobs);
    offerChoices(choices);
    if (run !== null) noteRestart();
    run = state.run;
    return refresh();
  }
  keepingFocus(() => [showMatch, showPlayers, showTuning, showMap].forEach((show) => show(state)));
  showLog(state.log);
  showAlerts(state.warnings.map((entry) => `${timeOf(entry)}  ${entry.text}`));
  await showMatches(state);
}

const showAlerts = (texts) => setList(byId("alerts"), texts, (text) => make("p", {}, text));

async function poll() {
  while (document.hidden) {
    await new Promise((resolve) => (document.onvisibilitychange = resolve));
  }
  const trouble = await refresh().catch((error) => error);
  const isOutdated = trouble?.status === UNAUTHORIZED;
  const hasEnded = trouble?.status === NOT_FOUND;
  const isNews = link.isUp;
  link.isUp = !trouble;
  link.answers = !trouble || hasEnded;
  document.body.classList.toggle("offline", !link.isUp);
  document.body.classList.toggle("unanswered", !link.answers);
  if (hasEnded) {
    if (isNews) return poll(); // the list says why, or that the server was started again
    showAlerts([showEnded()]);
    setText(byId("phase"), "ended");
  } else if (trouble) {
    showAlerts([isOutdated ? OUTDATED : LOST]);
    setText(byId("phase"), "no contact");
  }
  if (!isOutdated) setTimeout(poll, trouble ? RETRY_MS : POLL_MS);
}

poll();
