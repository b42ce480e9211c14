// Shows the host's sheet of a game. With no "rules" panel, it only watches two agents.

import { $, clock, fill, html, setText } from "./dom.js";
import { figure, offer } from "./dots.js";
import { Host } from "./host.js";

const LOST_S = 5;
const host = new Host(), { panels } = host;
const games = [];
let browsed = null; // the game that a watcher has gone back to
let chosen = null, shownGame = 0, shownPhase = null, isSending = false;

const minutes = (seconds) => clock(seconds).replace(/^0:0?/, "");
const reveal = (id, isShown) => ($(id).hidden = !isShown);
const current = () => games[(browsed ?? games.length) - 1];

function show() {
  const rules = panels.get("rules"), sheet = current(), phase = sheet?.phase;
  const isLive = !panels.has("closed") && host.silentS < LOST_S;
  const isPlaying = Boolean(rules) && isLive;
  if (sheet && sheet.number !== shownGame) {
    [shownGame, shownPhase, chosen] = [sheet.number, null, null];
    $("said").replaceChildren();
    $("text").value = "";
  }
  showState(sheet, rules, isLive);
  reveal("instructions", rules);
  reveal("board", sheet);
  reveal("chat", sheet);
  reveal("start", isPlaying && !sheet);
  reveal("ready", isPlaying && phase === "reading");
  reveal("select", isPlaying && ["talking", "last call"].includes(phase));
  reveal("abandon", isPlaying && phase !== "over");
  reveal("say", isPlaying && phase !== "over");
  reveal("next", isPlaying && phase === "over");
  reveal("legend", phase === "over");
  for (const id of ["earlier", "later"]) reveal(id, !rules);
  if (rules) setText($("limits"), limits(rules));
  if (sheet) {
    showViews(sheet, rules ? ["Your view", "The agent's view"] : ["Player 0", "Player 1"]);
    showChat(sheet, rules ? ["You", "Agent"] : ["Player 0", "Player 1"], rules);
    showButtons(sheet);
  }
  if (isPlaying && phase !== shownPhase) {
    shownPhase = phase;
    setText($("reply"), "");
    const target = { reading: "#ready", talking: "#text", "last call": ".dot[tabindex='0']", over: "#next" };
    document.querySelector(target[phase] ?? "#start").focus({ preventScroll: true });
    if (phase !== "talking") scrollTo(0, 0);
  }
}

function showState(sheet, rules, isLive) {
  const over = games.filter((game) => game.phase === "over");
  const score = over.length ? ` · ${over.filter((game) => game.won).length} of ${over.length} won` : "";
  setText($("title"), sheet ? `Game ${sheet.number}${score}` : "");
  const [mood, headline, detail] = state(sheet, rules, isLive);
  document.body.dataset.mood = mood;
  setText($("headline"), headline);
  setText($("detail"), detail);
  setText($("clock"), isLive && sheet && sheet.phase !== "over" ? minutes(sheet.left_s) : "");
}

function state(sheet, rules, isLive) {
  if (rules && panels.has("closed")) return ["ended", "The program has ended", "Every game is saved."];
  if (!isLive && !panels.has("closed")) return ["lost", "No answer", "Is the program still running?"];
  if (!sheet) return ["ended", rules ? "Welcome" : "Waiting for the first game", ""];
  if (sheet.phase === "over") return verdict(sheet);
  if (sheet.phase === "reading") return ["paused", "Look at your dots", "The chat opens when the clock runs out."];
  if (sheet.phase === "last call") return ["paused", "Last call", "The chat is closed. Select a dot."];
  if (!sheet.is_my_turn) return ["ended", "The agent's turn", ""];
  if (sheet.partner_has_selected) return ["running", "The agent has selected", "Select your dot, or talk on."];
  if (sheet.views[0].some((spot) => spot.is_selected)) return ["running", "You have selected", "The agent has not. Tell it which dot."];
  return ["running", "Your turn", ""];
}

function verdict({ won, ending, views }) {
  const limit = ending.endsWith("limit") ? ` The game reached its ${ending}.` : "";
  if (won) return ["running", "Won", `Both selected the same dot.${limit}`];
  if (ending === "abandoned") return ["ended", "Given up", ""];
  const haveSelected = views.every((spots) => spots.some((spot) => spot.is_selected));
  return ["stopped", "Lost", (haveSelected ? "Different dots were selected." : "A selection is missing.") + limit];
}

function limits({ limit_s, selecting_from_s, max_turns, max_characters }) {
  const lock = selecting_from_s ? ` You can select after ${minutes(selecting_from_s)}.` : "";
  return `A game lasts at most ${minutes(limit_s)} and ${max_turns} messages, of up to ${max_characters} characters each.${lock} Every game is saved.`;
}

function showViews({ views, phase }, captions) {
  const hadFocus = $("views").contains(document.activeElement);
  fill($("views"), views, () => views.map((spots, agent) => figure(captions[agent], spots)));
  if (phase === "over") return;
  offer($("views"), chosen, (index) => {
    chosen = index;
    show();
  });
  if (hadFocus && !$("views").contains(document.activeElement)) $("views").querySelector("[tabindex='0']").focus();
}

// Only new messages are added, so that a screen reader says each once.
function showChat({ chat }, names, rules) {
  const said = $("said");
  for (const [agent, text] of chat.slice(said.children.length)) {
    said.append(html("p", agent ? "" : "first", html("b", "", names[agent]), html("span", "", text)));
    said.scrollTop = said.scrollHeight;
  }
  setText($("turns"), rules ? `${chat.length} of ${rules.max_turns} messages` : "");
}

function showButtons({ number, views, locked_s, is_my_turn, phase }) {
  const selected = views[0].findIndex((spot) => spot.is_selected), isNew = chosen !== null && chosen !== selected;
  const offered = isNew ? "Select this dot" : selected < 0 ? "Click a dot" : "Selected";
  setText($("select"), locked_s ? `Select in ${minutes(locked_s)}` : offered);
  $("select").ariaDisabled = Boolean(locked_s) || !isNew;
  $("send").ariaDisabled = !is_my_turn;
  $("text").placeholder = phase === "talking" ? "Describe some dots" : "The chat is closed";
  $("earlier").ariaDisabled = number === 1;
  $("later").ariaDisabled = number === games.length;
}

async function wish(verb, more = {}) {
  const { ok, text } = await host.command({ verb, game: games.length, ...more });
  setText($("reply"), ok ? "" : text);
  return ok;
}

async function send(event) {
  event.preventDefault();
  const draft = $("text").value, text = draft.trim().replace(/\s+/g, " ").toWellFormed();
  const limit = panels.get("rules").max_characters, excess = [...text].length - limit;
  if (excess > 0) return setText($("reply"), `That is ${excess} over the limit of ${limit} characters. Shorten it.`);
  if (isSending) return;
  isSending = true;
  $("text").value = "";
  if (!(await wish("say", { text }))) $("text").value = draft + $("text").value;
  isSending = false;
}

function browse(step) {
  const number = current().number + step;
  browsed = number === games.length ? null : number;
  show();
}

const actions = {
  start: () => wish("deal"),
  next: () => wish("deal"),
  ready: () => wish("ready"),
  abandon: () => wish("abandon"),
  select: () => wish("select", { dot: chosen }),
  earlier: () => browse(-1),
  later: () => browse(1),
};
for (const [id, act] of Object.entries(actions)) $(id).onclick = () => $(id).ariaDisabled === "true" || act();
$("say").onsubmit = send;

host.follow((changed) => {
  for (const name of changed) if (name.startsWith("game/")) games[panels.get(name).number - 1] = panels.get(name);
  show();
});
setInterval(show, 1000); // to notice a host that has gone
