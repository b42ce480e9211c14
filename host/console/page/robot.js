// One robot's card: its map, what it sees, its pose cells and its health.

import { $, bytes, fill, html, setText, theme } from "./dom.js";
import { MapView } from "./map.js";

const POOR_LINK = 0.7;

export class Robot {
  #part;
  #cells = null;

  constructor(name, parent) {
    const card = $("robot").content.firstElementChild.cloneNode(true);
    parent.append(card);
    this.#part = (selector) => card.querySelector(selector);
    this.#part("h2").textContent = name;
    this.map = new MapView(this.#part(".map"), (word) => ($("word").value = word));
  }

  showSight(sight) {
    this.map.setSight(sight);
    setText(this.#part(".count"), `${sight.experiences.toLocaleString("en")} experience${sight.experiences === 1 ? "" : "s"}`);
    this.#part(".senses").hidden = !sight.panorama;
    if (sight.panorama) this.#part(".panorama").src = `data:image/jpeg;base64,${sight.panorama}`;
    if (sight.pose_cells !== this.#cells) drawCells(this.#part(".cells"), bytes(sight.pose_cells));
    this.#cells = sight.pose_cells;
  }

  showHealth(health) {
    const doing = this.#part(".doing"), reason = health.stopped_because;
    setText(doing, !health.is_answering ? "Not answering" : reason ? `Stopped: ${reason}` : health.doing);
    doing.classList.toggle("stopped", !health.is_answering || Boolean(reason));
    setText(this.#part(".cure"), health.cure);
    const facts = [link(health)];
    if (health.volts !== null) facts.push([`${health.volts.toFixed(1)} V`, health.is_battery_low && "bad"]);
    for (const [name, works] of Object.entries(health.sensors)) facts.push(works ? [name] : [`${name} silent`, "bad"]);
    fill(this.#part(".health"), facts, () => facts.map(([text, tone]) => html("li", tone, text)));
  }
}

function link({ is_answering, silent_s, link }) {
  if (!is_answering) return [silent_s === null ? "never heard" : `silent for ${Math.floor(silent_s)} s`, "bad"];
  return link === null ? ["link"] : [`link ${Math.round(100 * link)}%`, link < POOR_LINK && "bad"];
}

// The network as a box: x and y along its floor, and heading upwards.
function drawCells(canvas, cells) {
  const context = canvas.getContext("2d");
  const at = (x, y, heading) => [14 + 116 * x + 48 * y, 118 - 36 * y - 72 * heading];
  const floor = [[0, 0], [1, 0], [1, 1], [0, 1]];
  context.reset();
  context.strokeStyle = theme("--quiet");
  context.globalAlpha = 0.5;
  floor.forEach((corner, i) => {
    for (const [to, start, end] of [[floor[(i + 1) % 4], 0, 0], [floor[(i + 1) % 4], 1, 1], [corner, 0, 1]]) {
      context.moveTo(...at(...corner, start));
      context.lineTo(...at(...to, end));
    }
  });
  context.stroke();
  for (const [colour, height] of [[theme("--quiet"), 0], [theme("--accent"), 1]]) {
    context.fillStyle = colour;
    for (let i = 0; i < cells.length; i += 4) {
      const [x, y] = at(cells[i] / 256, cells[i + 1] / 256, (height * cells[i + 2]) / 256);
      context.globalAlpha = Math.sqrt(cells[i + 3] / 255) * (height ? 1 : 0.2);
      context.fillRect(x - 3, y - 3, 6, 6);
    }
  }
}
