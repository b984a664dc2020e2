import { inspect } from "node:util";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test } from "vitest";
import { within } from "../../base/system/wait.ts";
import type { Random } from "./mutations.ts";
import { randomOf } from "./mutations.ts";

const seed = process.env.SAMOVAR_TEST_SEED ?? "1";
/** How many times the usual number of cases to try. */
const times = Number(process.env.SAMOVAR_TEST_FUZZ ?? 1);

/** For a case that waits for something which never comes. */
const LONGEST_WAIT = 40_000;

/** The words of JavaScript's and Node's own errors, and of a value that was never set. */
const CRASH =
  /Cannot (read prop|set prop|convert|destructure|mix|create)|is not (a function|iterable)|^\w+ is not defined|Invalid (array|typed array|string|time|count|code point|regular)|out of range\. It must|buffer bounds|call stack|allocation failed|argument must be|BigInt|Expected a column|\bundefined\b(?! entity)|\bNaN\b|\[object /;

/** An error must be in Samovar's own words, and name its place. */
export function expectClear(message: string, place?: string | RegExp): void {
  expect(message).not.toMatch(CRASH);
  if (place) expect(message).toMatch(place);
}

const shown = (input: unknown) => inspect(input, { depth: 4, maxStringLength: 3000, breakLength: Infinity });

/** A test that makes `count` seeded inputs, and checks each under a cap on time and memory. */
export function fuzz<Input>(name: string, count: number, setUp: () => Promise<Target<Input>> | Target<Input>): void {
  test(name, { timeout: 60_000 * times }, async () => {
    const { make, check } = await setUp();
    const watchdog = new Worker(new URL("watchdog.mjs", import.meta.url));
    onTestFinished(async () => {
      await watchdog.terminate();
    });
    for (let index = 0; index < count * times; index++) {
      const input = await make(randomOf(`${name} ${seed} ${index}`));
      const described = `case ${index} of "${name}" with seed ${seed}: ${shown(input)}`;
      watchdog.postMessage(described);
      try {
        const checked = Promise.resolve(check(input)).then(() => "ends");
        expect(await within(LONGEST_WAIT, checked)).toBe("ends");
      } catch (cause) {
        throw new Error(`Failed on ${described}`, { cause });
      }
    }
  });
}

interface Target<Input> {
  make(this: void, random: Random): Input | Promise<Input>;
  check(this: void, input: Input): unknown;
}
