// The state of the run, the emergency stop and the other controls.

import { $, clock, fill, html, setText } from "./dom.js";
import { LOST_S } from "./host.js";

const REPLY_MS = 6000, WATCHDOG_MS = 200, SENDING_MS = 1000, SECOND_THOUGHT_MS = 600;
const BY_HAND = "To be sure that a robot stops, press its red button.";

export class Controls {
  #host;
  #pressedAt = -Infinity;
  #replyTimer;

  constructor(host) {
    this.#host = host;
    for (const event of ["pointerdown", "click"]) $("stop").addEventListener(event, () => this.#stop());
    addEventListener("keydown", (event) => {
      const isStop = event.key === "Escape" || (event.key === " " && event.target !== $("note-text"));
      if (!isStop || $("stop").hidden) return;
      event.preventDefault();
      document.activeElement.blur(); // or the same key could also press Release
      if (!event.repeat) this.#stop();
    });
    for (const verb of ["start", "pause", "doors"]) $(verb).onclick = () => this.#send({ verb });
    this.#askTwice($("release"), "Let them move?", () => ({ verb: "release", presses: this.#situation.presses }));
    this.#askTwice($("skip"), "Really skip it?", () => ({ verb: "skip", stage: this.#situation.stage }));
    $("speed").onclick = ({ target }) => target.value && this.#send({ verb: "speed", text: target.value });
    $("go").onsubmit = (event) => {
      event.preventDefault();
      this.#send({ verb: "go", text: $("word").value });
    };
    $("note").onsubmit = async (event) => {
      event.preventDefault();
      const text = $("note-text").value;
      if ((await this.#send({ verb: "note", text })) && $("note-text").value === text) $("note").reset();
    };
    setInterval(() => this.#showState(), WATCHDOG_MS);
  }

  get #situation() {
    return this.#host.panels.get("situation");
  }

  show() {
    const situation = this.#situation;
    this.#showState();
    if (!situation) return;
    const { controls, stages, stage, speed } = situation;
    $("run").hidden = !stages.length && !controls.length;
    $("stop").hidden = !controls.includes("stop");
    for (const control of document.querySelectorAll("[data-verb]")) {
      control.hidden = !controls.includes(control.dataset.verb);
    }
    for (const button of $("speed").children) button.ariaPressed = button.value === String(speed || "max");
    fill($("stages"), [stages, stage], () =>
      stages.map((title, i) => html("li", i < stage ? "done" : i === stage && "present", html("span", "", title))));
    $("progress").value = situation.progress;
    setText($("clock"), clock(situation.time_s));
    const chosen = $("word").value;
    fill($("word"), this.#host.panels.get("toponyms") ?? [], (words) =>
      words.map((word) => new Option(word, word, false, word === chosen)));
  }

  #showState() {
    const [mood, headline, detail] = this.#state();
    document.body.dataset.mood = mood;
    setText($("headline"), headline);
    setText($("detail"), detail);
    const title = `${headline} · Lingodroids`;
    if (document.title !== title) document.title = title;
  }

  #state() {
    const host = this.#host, { mood, headline, detail } = this.#situation ?? {};
    if (mood === "ended") return [mood, headline, detail];
    if (host.panels.has("closed")) return ["ended", "Ended", ""];
    if (host.isStopUnsent && performance.now() - this.#pressedAt > SENDING_MS) {
      return ["lost", "The stop has not reached the host", `Still trying. ${BY_HAND}`];
    }
    if (host.isStopUnsent) return ["stopping", "Sending the stop", ""];
    if (host.silentS > LOST_S) {
      const silence = `No word for ${Math.floor(host.silentS)} s, so this page is out of date.`;
      return ["lost", "Lost the host", $("stop").hidden ? silence : `${silence} ${BY_HAND}`];
    }
    return mood ? [mood, headline, detail] : ["running", host.panels.size ? "Live" : "Connecting", ""];
  }

  #stop() {
    if (!this.#host.isStopUnsent) this.#pressedAt = performance.now();
    this.#host.stop();
    this.#showState();
  }

  // It takes two presses, too far apart for a hurried hand. confirm() would block the stop.
  #askTwice(button, question, command) {
    const label = button.textContent;
    let asked, timer;
    const disarm = () => {
      clearTimeout(timer);
      [asked, button.textContent] = [null, label];
    };
    button.onclick = () => {
      if (asked) {
        this.#send(asked);
        return disarm();
      }
      [asked, button.textContent, button.disabled] = [command(), question, true];
      setTimeout(() => (button.disabled = false), SECOND_THOUGHT_MS);
      timer = setTimeout(disarm, REPLY_MS);
    };
  }

  async #send(command) {
    const { ok, text } = await this.#host.command(command);
    Object.assign($("reply"), { textContent: text, className: ok ? "" : "refused" });
    clearTimeout(this.#replyTimer);
    this.#replyTimer = setTimeout(() => setText($("reply"), ""), REPLY_MS);
    return ok;
  }
}
