// The page's line to the host: it asks for news, sends commands, and knows when it has been lost.

const PERIOD_MS = 120, TIMEOUT_MS = 4000, STOP_RETRY_MS = 400;
export const LOST_S = 2;

async function post(path, body) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  return fetch(path, { method: "POST", body: JSON.stringify(body), signal });
}

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Host {
  panels = new Map();
  isStopUnsent = false;
  #version = 0;
  #aliveAt = performance.now();
  #presses = 0;

  // How long since the run itself, and not merely its web server, was known to be alive.
  get silentS() {
    return (performance.now() - this.#aliveAt) / 1000;
  }

  async follow(show) {
    while (!this.panels.has("closed")) {
      const askedAt = performance.now();
      const news = await post("news", this.#version).then((reply) => reply.json()).catch(() => null);
      if (news) {
        this.#version = news.version;
        this.#aliveAt = askedAt - 1000 * news.stalled_s;
        for (const [name, value] of Object.entries(news.panels)) this.panels.set(name, value);
        show(Object.keys(news.panels));
      }
      await sleep(PERIOD_MS);
    }
  }

  async command(command) {
    try {
      const reply = await post("command", command);
      return { ok: reply.ok, text: await reply.text() };
    } catch {
      return { ok: false, text: "The host did not answer." };
    }
  }

  // Sent again and again, without waiting for earlier tries, until the host has it.
  async stop() {
    const press = ++this.#presses;
    this.isStopUnsent = true;
    while (this.isStopUnsent && press === this.#presses) {
      this.command({ verb: "stop" }).then(({ ok }) => {
        if (ok && press === this.#presses) this.isStopUnsent = false;
      });
      await sleep(STOP_RETRY_MS);
    }
  }
}
