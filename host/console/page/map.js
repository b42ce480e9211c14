// One robot's map. The ground is a canvas, redrawn only when it changes; the rest floats over it.

import { bytes, chip, svg, theme } from "./dom.js";

const MARGIN_M = 0.6, LEAST_SPAN_M = 6, MAX_ZOOM = 32;
const REST = 10; // times as long as a drawing took, before the next
const LABEL_HEIGHT = 19, LETTER_WIDTH = 7.6;
const LABEL_SPOTS = [[0, -1], [0, 1], [1, 0], [-1, 0], [0.7, -1], [-0.7, -1], [0.7, 1], [-0.7, 1], [0, -2], [0, 2]];

const views = []; // on one floor plan they all show the same ground, so that they can be compared
const floats = (base64) => new Float32Array(bytes(base64).buffer);

export class MapView {
  #part; #choose;
  #plan = new Float32Array();
  #blocks = [];
  #places = [];
  #sight = { pose: null, route: [], blocks: 0 };
  #frame = [0, 0, 0];
  #zoom = 1;
  #size = [0, 0];
  #onScreen = null; // from the robot's frame to pixels, as the ground was last drawn
  #heading = 0;
  #timer = null;
  #restUntil = 0;

  constructor(element, choose) {
    this.#part = (selector) => element.querySelector(selector);
    this.#choose = choose;
    views.push(this);
    element.querySelectorAll(".zoom button").forEach((button, i) => {
      button.onclick = () => {
        this.#zoom = Math.min(Math.max(this.#zoom * (i ? 0.5 : 2), 1), MAX_ZOOM);
        this.#draw();
      };
    });
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = [contentRect.width, contentRect.height];
      this.#draw();
    }).observe(element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
  }

  setPlan(plan) { this.#plan = floats(plan); this.#redraw(); }
  setLinks(index, links) { this.#blocks[index] = floats(links); this.#redraw(); }
  setPlaces(places) { this.#places = places; this.#companions.forEach((view) => view.#redraw()); }
  setFrame(frame) { this.#frame = frame; this.#redraw(); }

  setSight(sight) {
    if (sight.blocks !== this.#sight.blocks) this.#redraw();
    this.#sight = sight;
    this.#moveRobot();
    if (sight.pose && this.#onScreen) {
      const edge = this.#zoom > 1 ? 0.15 : 0;
      const shares = this.#onScreen(...sight.pose).map((pixel, axis) => pixel / this.#size[axis]);
      if (shares.some((share) => share < edge || share > 1 - edge)) this.#redraw();
    }
  }

  get #companions() {
    return this.#plan.length ? views : [this];
  }

  get #carry() {
    const [dx, dy, turn] = this.#frame, cos = Math.cos(turn), sin = Math.sin(turn);
    return (x, y) => [dx + cos * x - sin * y, dy + sin * x + cos * y];
  }

  #redraw() {
    this.#timer ??= setTimeout(() => {
      const started = performance.now();
      this.#timer = null;
      this.#draw();
      this.#restUntil = performance.now() + REST * (performance.now() - started);
    }, this.#restUntil - performance.now());
  }

  #draw() {
    const [width, height] = this.#size, canvas = this.#part("canvas");
    if (!width) return;
    const carry = this.#carry, blocks = this.#blocks.slice(0, this.#sight.blocks).filter(Boolean);
    const [centreX, centreY, scale] = this.#fit(blocks, carry);
    const toPixels = (x, y) => [width / 2 + scale * (x - centreX), height / 2 - scale * (y - centreY)];
    const onScreen = (this.#onScreen = (x, y) => toPixels(...carry(x, y)));

    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    // Drawn in software, so that the time it takes can be measured and rested for.
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.scale(devicePixelRatio, devicePixelRatio);
    context.strokeStyle = theme("--card");
    for (const { word, borders } of this.#places) {
      context.beginPath();
      for (const ring of borders) ring.forEach((point, i) => context[i ? "lineTo" : "moveTo"](...onScreen(...point)));
      Object.assign(context, { fillStyle: word.colour, globalAlpha: word.imagined ? 0.14 : 0.4 });
      context.fill("evenodd");
      Object.assign(context, { globalAlpha: 1, lineWidth: 1.5 });
      context.stroke();
    }
    context.transform(scale, 0, 0, -scale, ...toPixels(0, 0));
    Object.assign(context, { strokeStyle: theme("--ink"), globalAlpha: 0.85, lineWidth: 1 / scale });
    strokeSegments(context, this.#plan);
    context.translate(this.#frame[0], this.#frame[1]);
    context.rotate(this.#frame[2]);
    // A line of under one device pixel is far quicker to draw.
    Object.assign(context, { globalAlpha: 0.3 * Math.sqrt(devicePixelRatio), lineWidth: 0.95 / scale / devicePixelRatio });
    for (const block of blocks) strokeSegments(context, block);
    context.getImageData(0, 0, 1, 1);

    const metres = [200, 100, 50, 20, 10, 5, 2, 1].find((each) => each * scale < width / 5) ?? 0.5;
    Object.assign(this.#part(".scale"), { textContent: `${metres} m` }).style.width = `${metres * scale}px`;
    this.#label();
    this.#moveRobot();
  }

  // The centre and scale that show everything, or when zoomed in, the ground round the robot.
  #fit(blocks, carry) {
    const low = [Infinity, Infinity], high = [-Infinity, -Infinity];
    const include = (point) => {
      for (let axis = 0; axis < 2; axis++) {
        low[axis] = Math.min(low[axis], point[axis]);
        high[axis] = Math.max(high[axis], point[axis]);
      }
    };
    const robot = carry(...(this.#sight.pose ?? [0, 0]));
    include(robot);
    for (const block of blocks) for (let i = 0; i < block.length; i += 2) include(carry(block[i], block[i + 1]));
    for (let i = 0; i < this.#plan.length; i += 2) include([this.#plan[i], this.#plan[i + 1]]);
    for (const view of this.#companions) for (const { prototype } of view.#places) include(view.#carry(...prototype));
    // In half metres, so that the view holds still while the map grows a little.
    const from = low.map((x) => Math.floor(2 * (x - MARGIN_M)) / 2), to = high.map((x) => Math.ceil(2 * (x + MARGIN_M)) / 2);
    const scale = Math.min(...this.#size.map((side, axis) => side / Math.max(to[axis] - from[axis], LEAST_SPAN_M)));
    const centre = this.#zoom > 1 ? robot : [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
    return [...centre, scale * this.#zoom];
  }

  // Each label takes the first spot beside its place that covers no other, visited places first.
  #label() {
    const [width, height] = this.#size, labels = [], leaders = [];
    const dots = this.#places
      .map(({ word, prototype }) => ({ word, at: this.#onScreen(...prototype) }))
      .filter(({ at: [x, y] }) => x > 0 && x < width && y > 0 && y < height)
      .sort((a, b) => a.word.imagined - b.word.imagined);
    const taken = dots.map(({ at }) => [...at, 7, 7]);
    for (const { word, at: [x, y] } of dots) {
      const w = 10 + LETTER_WIDTH * word.text.length, h = LABEL_HEIGHT;
      const covered = ([cx, cy]) => taken.reduce(
        (sum, [tx, ty, tw, th]) => sum + Math.max((w + tw) / 2 - Math.abs(cx - tx), 0) * Math.max((h + th) / 2 - Math.abs(cy - ty), 0), 0);
      const inside = (value, half, side) => Math.min(Math.max(value, half), side - half);
      const [cx, cy] = LABEL_SPOTS
        .map(([across, down]) => [inside(x + across * (w / 2 + 5), w / 2, width), inside(y + down * (h / 2 + 5), h / 2, height)])
        .reduce((best, spot) => (covered(spot) < covered(best) ? spot : best));
      taken.push([cx, cy, w, h]);
      const label = Object.assign(chip(word, "button"), { onpointerdown: () => this.#choose(word.text), tabIndex: -1 });
      Object.assign(label.style, { left: `${cx}px`, top: `${cy}px` });
      labels.push(label);
      leaders.push(svg("line", { x1: x, y1: y, x2: cx, y2: cy }), svg("circle", { cx: x, cy: y, r: 3, fill: word.colour }));
    }
    this.#part(".labels").replaceChildren(...labels);
    this.#part(".leaders").replaceChildren(...leaders);
  }

  #moveRobot() {
    const { pose, route } = this.#sight, body = this.#part(".body"), goal = this.#part(".goal");
    body.style.display = pose ? "" : "none";
    goal.style.display = pose && route.length ? "" : "none";
    if (!pose || !this.#onScreen) return;
    // A route begins at the experience that the robot has just passed.
    const points = [pose, ...route.slice(route.length > 1)].map((point) => this.#onScreen(...point));
    const turn = -(pose[2] + this.#frame[2]) - this.#heading;
    this.#heading += Math.atan2(Math.sin(turn), Math.cos(turn)); // the short way round
    body.style.transform = `translate(${points[0][0]}px, ${points[0][1]}px) rotate(${this.#heading}rad)`;
    this.#part(".route").setAttribute("points", points.join(" "));
    goal.setAttribute("transform", `translate(${points.at(-1)})`);
  }
}

function strokeSegments(context, ends) {
  context.beginPath();
  for (let i = 0; i < ends.length; i += 4) {
    context.moveTo(ends[i], ends[i + 1]);
    context.lineTo(ends[i + 2], ends[i + 3]);
  }
  context.stroke();
}
