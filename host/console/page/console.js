// Hands each panel that the host has changed to the part of the page that shows it.

import { Controls } from "./controls.js";
import { $, chip, clock, fill, html, setText } from "./dom.js";
import { Host } from "./host.js";
import { showDirections, showDistances, showScores } from "./measures.js";
import { Robot } from "./robot.js";

const host = new Host(), controls = new Controls(host), { panels } = host;
const robots = new Map();

function show(changed) {
  controls.show();
  setText($("title"), panels.get("title"));
  for (const name of panels.get("robots") ?? []) {
    if (!robots.has(name)) robots.set(name, new Robot(name, $("robots")));
  }
  $("world").hidden = !robots.size;
  for (const panel of changed) {
    const [kind, key, index] = panel.split("/"), value = panels.get(panel), robot = robots.get(key);
    if (kind === "talk") showTalk(Number(key), value);
    if (kind === "plan") robots.forEach((each) => each.map.setPlan(value));
    if (kind === "situation") value.robots.forEach((health) => robots.get(health.name).showHealth(health));
    if (kind === "links") robot.map.setLinks(Number(index), value);
    if (kind === "frame") robot.map.setFrame(value);
    if (kind === "language") robot.map.setPlaces(value.places);
    if (kind === "sight") robot.showSight(value);
  }
  const languages = [...robots.keys()].map((name) => [name, panels.get(`language/${name}`)]);
  showDistances(languages.map(([name, language]) => [name, language?.distances ?? []]));
  showDirections(languages.map(([name, language]) => [name, language?.directions ?? []]));
  showScores(panels.get("scores") ?? []);
}

// The newest comes first.
function showTalk(index, exchanges) {
  const talk = $("talk");
  while (talk.children.length <= index) talk.prepend(html("div"));
  const block = talk.children[talk.children.length - 1 - index];
  while (block.children.length < exchanges.length) block.prepend(html("article"));
  exchanges.forEach((exchange, i) => {
    const entry = block.children[exchanges.length - 1 - i];
    entry.className = exchange.tone;
    fill(entry, exchange, lines);
  });
}

function lines({ time_s, title, turns, outcome }) {
  const words = (says) => says.map((part) => (typeof part === "string" ? part : chip(part)));
  return [
    html("p", "about", html("span", "", title), html("time", "", clock(time_s))),
    ...turns.map(({ who, says }) => html("p", "turn", html("span", "", who), html("span", "", ...words(says)))),
    ...(outcome ? [html("p", "outcome", outcome)] : []),
  ];
}

host.follow((changed) => {
  try {
    show(changed);
  } catch (error) {
    reportError(error); // a fault in a picture must not end the news of the stop
  }
});
