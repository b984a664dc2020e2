import { setTimeout as delay } from "node:timers/promises";
import { counted } from "../../../../shared/run-words.ts";
import { messageOf } from "../../../base/errors.ts";
import { httpDefaults, openHttp } from "../../../connectors/network/http.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";

const MOST_WAITING = 1000;
const SILENCE_SECONDS = 10;
/** How long a run's end waits for an endpoint, counted from when it fell silent. */
const PATIENCE_MILLISECONDS = 2000;
const LEAST_PATIENCE_MILLISECONDS = 200;

export interface Endpoint {
  url: URL;
  token?: string;
  environment: Environment;
}

/** Sends the events of a run and of those below it, one after another, while the run goes on. */
export class Sender {
  readonly #abort = new AbortController();
  #last: Promise<void> = Promise.resolve();
  #waiting = 0;
  #lost = 0;
  #failure = "it is too slow";
  #silentSince: number | undefined;

  send(event: object, endpoint: Endpoint): void {
    if (this.#waiting >= MOST_WAITING) {
      this.#lost++;
      return;
    }
    this.#waiting++;
    this.#last = this.#last
      .then(() => this.#post(event, endpoint))
      .catch((error: unknown) => {
        this.#lost++;
        // The address may have a key in its path or query.
        const { origin, href, pathname } = endpoint.url;
        if (!this.#abort.signal.aborted)
          this.#failure = messageOf(error).replaceAll(href, origin).replaceAll(pathname, "");
      })
      .finally(() => this.#waiting--);
  }

  /** Gives up on an endpoint that keeps it waiting. Says what has gone wrong, if anything has. */
  async close(): Promise<string | undefined> {
    const silence = Date.now() - (this.#silentSince ?? Date.now());
    const patience = Math.max(LEAST_PATIENCE_MILLISECONDS, PATIENCE_MILLISECONDS - silence);
    await Promise.race([this.#last, delay(patience, undefined, { signal: this.#abort.signal })]);
    this.#abort.abort();
    const lost = this.#lost + this.#waiting;
    return lost > 0 ? `The OpenLineage endpoint has not taken ${counted(lost, "event")}: ${this.#failure}` : undefined;
  }

  async #post(event: object, { url, token, environment }: Endpoint): Promise<void> {
    const { signal } = this.#abort;
    signal.throwIfAborted();
    const signIn = token ? { authentication: "bearer" as const, password: token } : {};
    const settings = { ...httpDefaults, ...signIn, attempts: 1, silenceSeconds: SILENCE_SECONDS };
    const http = await openHttp(settings, environment, signal);
    const request = { method: "POST", url: url.href, headers: { "content-type": "application/json" } } as const;
    this.#silentSince ??= Date.now();
    try {
      const status = await http.send({ ...request, body: JSON.stringify(event) }, async (answer) => answer.status);
      this.#silentSince = undefined;
      if (status >= 300) throw new Error(`${url.host} answered with status ${status}`);
    } finally {
      await http.close();
    }
  }
}
