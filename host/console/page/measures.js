// The distance and direction lexicons, a strip or a ring for each robot, and the go-to tally.

import { $, coloured, fill, html, svg } from "./dom.js";

const WIDTH = 300, LETTER_WIDTH = 6.4;
const OUTCOMES = {
  both_met: "both met",
  one_met: "one met",
  both_found_not_met: "both found, not met",
  one_found: "one found",
  neither_found: "neither found",
  declined: "declined",
};

const empty = (text) => [html("p", "empty", text)];
const text = (x, y, words, kind = "") => svg("text", { x, y, class: kind }, words);
const isSilent = (rows) => rows.every(([, bands]) => !bands.length);

function band(tag, shape, { word }, robot, range) {
  return coloured(svg(tag, { ...shape, class: "band" }, svg("title", {}, `${robot}: ${word.text}, ${range}`)), word);
}

export function showDistances(rows) {
  fill($("distances"), rows, () => {
    if (isSilent(rows)) return empty("No words for distances yet.");
    const farthest = Math.max(...rows.flatMap(([, bands]) => bands.map(({ end }) => end)));
    const x = (metres) => (WIDTH * metres) / farthest, pitch = rows.length > 3 ? 34 : 50, parts = [];
    rows.forEach(([robot, bands], row) => {
      const y = pitch * row + 18, height = pitch - 18;
      parts.push(text(0, y - 8, robot, "quiet name"));
      for (const each of bands) {
        const { word, start, end } = each, width = x(end - start);
        parts.push(band("rect", { x: x(start), y, width, height, rx: 4 }, each, robot, `${start.toFixed(1)} to ${end.toFixed(1)} m`));
        if (width > LETTER_WIDTH * word.text.length) parts.push(text(x(start) + width / 2, y + height / 2, word.text));
      }
    });
    const bottom = pitch * rows.length + 10, step = Math.ceil(farthest / 7);
    for (let metres = step; metres < 0.97 * farthest; metres += step) parts.push(text(x(metres), bottom, `${metres} m`, "quiet"));
    return [svg("svg", { viewBox: `0 0 ${WIDTH} ${bottom + 6}` }, ...parts)];
  });
}

// Seen from above, with the robot facing up the page. The first robot has the outermost ring.
export function showDirections(rows) {
  fill($("directions"), rows, () => {
    if (isSilent(rows)) return empty("No words for directions yet.");
    const outer = 52, thickness = 36 / rows.length, parts = [];
    const at = (radius, angle) => [-radius * Math.sin(angle), -radius * Math.cos(angle)];
    const arc = (radius, to, sweep) => `A${radius},${radius} 0 0 ${sweep} ${at(radius, to)}`;
    rows.forEach(([robot, bands], row) => {
      const far = outer - row * thickness, near = far - thickness;
      for (const each of joinedBehind(bands)) {
        const { word, start, end } = each, middle = (start + end) / 2;
        const d = `M${at(far, start)}${arc(far, middle, 0)}${arc(far, end, 0)}L${at(near, end)}${arc(near, middle, 1)}${arc(near, start, 1)}Z`;
        parts.push(band("path", { d }, each, robot, `${degrees(start)} to ${degrees(end)}`));
        const [x, y] = at(outer + 9, middle);
        if (!row && end - start > 0.15) parts.push(text(x + (x / outer) * 0.4 * LETTER_WIDTH * word.text.length, y, word.text));
      }
    });
    parts.push(svg("path", { d: "M0 -9 6.5 7 0 3.5 -6.5 7Z", fill: "currentColor" }));
    parts.push(text(-WIDTH / 2, -62, "From outside in:", "quiet name"));
    rows.forEach(([robot], row) => parts.push(text(-WIDTH / 2, -50 + 12 * row, robot, "quiet name")));
    return [svg("svg", { viewBox: `${-WIDTH / 2} -68 ${WIDTH} 136` }, ...parts)];
  });
}

function degrees(angle) {
  const left = Math.round((Math.atan2(Math.sin(angle), Math.cos(angle)) * 180) / Math.PI);
  return `${Math.abs(left)}° ${left < 0 ? "right" : "left"}`;
}

// The host cuts the circle straight behind the robot, which may be in the middle of a word.
function joinedBehind(bands) {
  const [first, last] = [bands[0], bands.at(-1)];
  const isCut = bands.length > 1 && first.word.text === last.word.text && last.end - first.start > 2 * Math.PI - 1e-6;
  return isCut ? [...bands.slice(1, -1), { ...last, end: first.end + 2 * Math.PI }] : bands;
}

export function showScores(scores) {
  fill($("scores"), scores, () => {
    if (!scores.length) return empty("None has been played yet.");
    const seen = Object.keys(OUTCOMES).filter((outcome) => scores.some(({ outcomes }) => outcomes[outcome]));
    const rows = scores.map(({ title, met, games, outcomes }) => {
      const shares = seen.filter((outcome) => outcomes[outcome]).map((outcome) => {
        const share = Object.assign(html("span", outcome), { title: `${OUTCOMES[outcome]}: ${outcomes[outcome]}` });
        share.style.flex = outcomes[outcome];
        return share;
      });
      return html("div", "score", html("p", "", title, html("b", "", `met ${met} of ${games}`)), html("div", "bar", ...shares));
    });
    return [...rows, html("p", "legend", ...seen.map((outcome) => html("span", "", html("i", outcome), OUTCOMES[outcome])))];
  });
}
