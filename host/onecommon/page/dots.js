// A player's view. While a game lasts, its dots are a group of radio buttons.

import { html, svg } from "./dom.js";

const CANVAS = 430, OUTLINE = 205, RING = 17;
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

export function figure(caption, spots) {
  const centre = CANVAS / 2;
  const outline = svg("circle", { class: "outline", cx: centre, cy: centre, r: OUTLINE });
  const picture = svg("svg", { viewBox: `0 0 ${CANVAS} ${CANVAS}`, "aria-label": caption }, outline, ...spots.map(dot));
  return html("figure", "", html("figcaption", "", caption), picture);
}

function dot({ x, y, size, grey, is_selected, is_shared }, index) {
  const marks = [is_selected && "selected", is_shared === false && "unshared"].filter(Boolean);
  const darkness = Math.round(100 - grey / 2.55);
  const label = [`Dot ${index + 1}: ${x} across, ${y} down, size ${size}, ${darkness}% dark`, ...marks].join(", ");
  return svg(
    "g",
    { class: ["dot", ...marks].join(" "), role: "img", "aria-label": label },
    svg("circle", { class: "ring", cx: x, cy: y, r: RING }),
    svg("circle", { cx: x, cy: y, r: size, fill: `rgb(${grey},${grey},${grey})` }),
  );
}

export function offer(view, chosen, choose) {
  const dots = [...view.querySelectorAll(".dot")];
  view.querySelector("svg").setAttribute("role", "radiogroup");
  dots.forEach((each, index) => {
    each.setAttribute("role", "radio");
    each.setAttribute("aria-checked", index === chosen);
    each.setAttribute("tabindex", index === (chosen ?? 0) ? 0 : -1);
    each.onclick = () => choose(index);
    each.onkeydown = (event) => {
      const step = [" ", "Enter"].includes(event.key) ? 0 : STEPS[event.key];
      if (step === undefined) return;
      event.preventDefault();
      const next = (index + step + dots.length) % dots.length;
      choose(next);
      dots[next].focus();
    };
  });
}
