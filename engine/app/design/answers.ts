import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Ask } from "../../runtime/planning/plan-step.ts";
import { Unanswered } from "../../runtime/planning/plan-step.ts";
import { digest, fingerprint } from "./fingerprint.ts";

const MOST_ANSWERS = 2000;
/** A failure is kept for a while, so that a server which is down is not asked again at every keystroke. */
const FAILURE_MILLISECONDS = 15_000;
const PATIENCE_MILLISECONDS = 400;

interface Answer {
  value: Promise<unknown>;
  arrival: Promise<unknown>;
  /** Settles when the answer comes, or when it has been waited for long enough. */
  patience: Promise<unknown>;
  arrived: boolean;
  missed: boolean;
  /** Of the preview that asked, for as long as stopping it could cut the answer off. */
  stopped?: AbortSignal;
}

/** Remembers what files and servers told the steps that asked. */
export class Answers {
  readonly #known = new Map<string, Answer>();
  readonly #onLateAnswer: (() => void) | undefined;

  /** With `onLateAnswer`, a slow source is not waited for: its fields are unknown until that is called. */
  constructor(onLateAnswer?: () => void) {
    this.#onLateAnswer = onLateAnswer;
  }

  forget(): void {
    this.#known.clear();
  }

  /** With `deadline`, slow sources are waited for until then. */
  asker(environment: Environment, deadline?: AbortSignal): Ask {
    const timeUp = deadline && once(deadline, "abort");
    return async ({ step, inputs, index }, look) => {
      const key = digest(await fingerprint(step, environment), inputs, index);
      const known = this.#known.get(key);
      const answer = known && !known.stopped?.aborted ? known : this.#look(key, look, environment.run?.signal);
      if (!this.#onLateAnswer) return answer.value;
      await (timeUp ? Promise.race([answer.arrival, timeUp]) : answer.patience);
      if (answer.arrived) return answer.value;
      answer.missed = true;
      throw new Unanswered();
    };
  }

  #look(key: string, look: () => unknown, stopped?: AbortSignal): Answer {
    const value = Promise.resolve().then(look);
    const arrival = value
      .then(
        () => (answer.stopped = undefined),
        () => setTimeout(() => this.#known.delete(key), FAILURE_MILLISECONDS).unref(),
      )
      .then(() => {
        answer.arrived = true;
        if (answer.missed) this.#onLateAnswer?.();
      });
    const patience = Promise.race([arrival, delay(PATIENCE_MILLISECONDS, undefined, { ref: false })]);
    const answer: Answer = { value, arrival, patience, arrived: false, missed: false, stopped };
    this.#known.set(key, answer);
    if (this.#known.size > MOST_ANSWERS) this.#known.delete(this.#known.keys().next().value!);
    return answer;
  }
}
