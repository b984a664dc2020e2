import type { LogLine } from "../../../shared/run.ts";
import { counted } from "../../../shared/run-words.ts";
import { formatLogLine } from "../../base/logger.ts";

/** A string holds some 500 million characters, and the result may be turned into JSON. */
const MOST_CHARACTERS = 128 * 2 ** 20;
const LAST_LINES = 1000;

/** The log in a run's result. One that is too long for a string says where its middle is. */
export class ReturnedLog {
  readonly #first: string[] = [];
  readonly #last: string[] = [];
  #characters = 0;
  #leftOut = 0;

  add(line: LogLine): void {
    const text = formatLogLine(line);
    this.#characters += text.length;
    if (this.#characters <= MOST_CHARACTERS) this.#first.push(text);
    else if (this.#last.push(text) > LAST_LINES) {
      this.#last.shift();
      this.#leftOut++;
    }
  }

  text(run: string): string {
    const gap = `… ${counted(this.#leftOut, "line")} left out. For the whole log: samovar runs ${run} --log`;
    return [...this.#first, ...(this.#leftOut > 0 ? [gap] : []), ...this.#last].join("\n");
  }
}
