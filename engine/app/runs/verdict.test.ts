import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { figures, MOST_SNAPSHOTS, series, snapshotOf, thinned, timeline } from "../../../shared/performance.ts";
import { verdictOf, verdictSentence } from "../../../shared/verdict.ts";
import { Batch } from "../../data/batch.ts";
import { runFlow } from "./run-flow.ts";
import { placed, testSource } from "../../testing/runs.ts";
import { flowOf, testStep } from "../../testing/test-steps.ts";

const BATCHES = 11;
const SLOW = 20;

const block = (milliseconds) => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);

/** Its ends await something quick, as files and servers make them do. */
function pipeline(slowStep, beSlow) {
  const work = (name, usual) => (name === slowStep ? beSlow(SLOW) : usual?.());
  const quick = () => setTimeout(1);
  const middle = (name, usual) =>
    testStep({ open: () => ({ process: (batch) => work(name, usual)?.then(() => batch) ?? batch }) });
  const source = testSource(async function* () {
    for (let count = 0; count < BATCHES; count++) {
      await work("Read", quick);
      yield Batch.of([], new Float64Array(8192));
    }
  });
  const steps = {
    Read: source,
    First: middle("First"),
    Second: middle("Second"),
    Side: middle("Side"),
    Write: middle("Write", quick),
  };
  return flowOf(steps, "Read > First > Second > Write", "First > Side");
}

const cases = ["Read", "First", "Second", "Side", "Write"].flatMap((step) => [
  [step, "computes", block],
  [step, "awaits", setTimeout],
  [step, "awaits and then computes", (milliseconds) => setTimeout(1).then(() => block(milliseconds))],
]);

test.each(cases)("the verdict names %s when it %s slowly", async (step, _, beSlow) => {
  const { record } = await runFlow(placed(pipeline(step, beSlow)));
  expect(record.verdict.step).toBe(step);
});

/** A step that is always busy, with these rows in each second. */
function runOf(rates) {
  let read = 0;
  const idle = Object.fromEntries(figures.map((figure) => [figure, 0]));
  const copyAt = (at) => ({ ...idle, step: "Load", read, busy: at * 0.97 });
  const snapshots = rates.map((rate, index) => {
    read += rate;
    return snapshotOf({ elapsed: (index + 1) * 1000, metrics: [copyAt((index + 1) * 1000)] });
  });
  const elapsed = rates.length * 1000;
  return { run: { state: "success", elapsed, metrics: [copyAt(elapsed)] }, snapshots };
}

const sentence = (rates) => verdictSentence(verdictOf(runOf(rates).run, runOf(rates).snapshots));

test("a step that keeps slowing down is noticed, and a hiccup is not", () => {
  expect(sentence([600, 300, 200, 150, 100])).toBe(
    "Load sets the pace: busy 97% of the time, and 6× slower than at the start.",
  );
  expect(sentence([500, 500, 500, 500, 100])).toBe("Load sets the pace: busy 97% of the time.");
  expect(sentence([500, 100, 100, 100, 100])).toBe("Load sets the pace: busy 97% of the time.");
});

test("days of snapshots stay few, cover the whole run, and give the same rates", () => {
  const { run, snapshots } = runOf(Array(100_000).fill(50));
  let kept = [];
  for (const snapshot of snapshots) {
    kept.push(snapshot);
    kept = thinned(kept);
  }
  expect(kept.length).toBeLessThanOrEqual(MOST_SNAPSHOTS);
  expect(Math.max(...kept.slice(1).map(({ at }, index) => at - kept[index].at))).toBeLessThan(run.elapsed / 50);
  expect(series(run.metrics, timeline(run, kept), "Load", "read").every(({ y }) => Math.abs(y - 50) < 1e-6)).toBe(true);
});
