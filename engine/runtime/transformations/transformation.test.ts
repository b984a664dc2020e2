import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runTestFlow } from "../../testing/run.ts";
import { flowOf, numbered, testStep } from "../../testing/test-steps.ts";

const odd = { reason: "is odd", code: "ODD", field: "n" };

function rejectsWhere(fails, plan = {}) {
  const process = (batch, reject) => {
    batch.column(0).values.forEach((n, row) => fails(n) && reject(row, { ...odd, value: String(n) }));
    return batch;
  };
  return testStep({ kind: "stateless", open: () => ({ process }), ...plan });
}

/** A sink that notes what happens to it in `events`. */
function recorder(name, events, { kind = "file", commit } = {}) {
  const output = {
    name,
    kind,
    commit: commit ?? (() => void events.push(`commit ${name}`)),
    rollback: () => void events.push(`rollback ${name}`),
  };
  return testStep({
    kind: "sink",
    open(run) {
      events.push(`open ${name}`);
      run.output(output);
      return { process: (batch) => batch };
    },
  });
}

const numbers = (rows) => rows.map(([n]) => n);

describe("hops", () => {
  test("rows that are split and rejoined arrive hop by hop, spilling where they must", async () => {
    const input = numbered(500);
    const run = await runTestFlow(flowOf({}, "In > A > Out", "In > B > Out"), {
      feeds: { In: input },
      batchRows: 7,
      memory: 1,
    });
    expect(run.rows("Out")).toEqual([...input.rows, ...input.rows]);
  });

  test("any graph finishes, with as many rows at each step as there are paths to it", async () => {
    const link = fc.tuple(fc.nat(6), fc.nat(6)).filter(([from, to]) => from < to && to > 1);
    await fc.assert(
      fc.asyncProperty(fc.uniqueArray(link, { selector: String, minLength: 1, maxLength: 12 }), async (links) => {
        const flow = flowOf({ S0: {}, S1: {} }, ...links.map(([from, to]) => `S${from} > S${to}`));
        const run = await runTestFlow(flow, { feeds: { S0: numbered(20), S1: numbered(20) }, batchRows: 2 });
        const paths = (step) =>
          step < 2 ? 1 : links.reduce((sum, [from, to]) => sum + (to === step ? paths(from) : 0), 0);
        for (const { name } of flow.steps) expect(run.rows(name).length).toBe(20 * paths(Number(name[1])));
      }),
      { numRuns: 60 },
    );
  });

  test("a slow step holds up its source", async () => {
    let ahead = 0;
    let transformation;
    async function process(batch) {
      await setTimeout(1);
      const [source, slow] = transformation.metrics();
      ahead = Math.max(ahead, source.written - slow.read);
      return batch;
    }
    const flow = flowOf({ Slow: testStep({ open: () => ({ process }) }) }, "In > Slow");
    await runTestFlow(flow, { feeds: { In: numbered(40) }, batchRows: 1, onRun: (run) => (transformation = run) });
    expect(ahead).toBeLessThanOrEqual(5);
  });

  test("round-robin deals single rows in turn, whatever the batch size", async () => {
    const flow = flowOf({ Deal: { roundRobin: true } }, "In > Deal > A", "Deal > B");
    const run = await runTestFlow(flow, { feeds: { In: numbered(7) }, batchRows: 3 });
    expect([numbers(run.rows("A")), numbers(run.rows("B"))]).toEqual([
      [1, 3, 5, 7],
      [2, 4, 6],
    ]);
  });

  test("hops into one step are lined up by name, and refused if their types differ", async () => {
    const A = { fields: { id: "integer", name: "text" }, rows: [[1, "a"]] };
    const flow = flowOf({}, "A > Out", "B > Out");
    const run = await runTestFlow(flow, {
      feeds: { A, B: { fields: { NAME: "text", id: "integer" }, rows: [["b", 2]] } },
    });
    expect(run.rows("Out")).toEqual([
      [1, "a"],
      [2, "b"],
    ]);
    const refused = await runTestFlow(flow, { feeds: { A, B: { fields: { id: "text", name: "text" }, rows: [] } } });
    expect(refused).toMatchObject({ started: false, error: { step: "Out" } });
    expect(refused.error.message).toContain("id is integer in one, and id is text in the other");
  });

  test("a loop is refused", async () => {
    const run = await runTestFlow(flowOf({}, "In > A > B > A"), { feeds: { In: numbered(1) } });
    expect(run.error.message).toContain("in a loop");
  });

  test("what is cut off does not run and needs no valid settings", async () => {
    const flow = flowOf({ Off: { disabled: true }, Broken: { type: "no-such-type" } }, "In > Off > Broken", "In > Out");
    const run = await runTestFlow(flow, { feeds: { In: numbered(2) } });
    expect(run.metrics.map(({ step }) => step)).toEqual(["In", "Out"]);
    expect(run.log).toContain('cut off: "Off", "Broken"');
  });

  test("a step that has enough stops its source, unless the rows are needed elsewhere", async () => {
    const head = () => testStep({ open: (run) => ({ process: (batch) => (run.enough(), batch) }) });
    const options = { feeds: { In: numbered(100) }, batchRows: 1, taps: new Map() };
    const alone = await runTestFlow(flowOf({ Head: head() }, "In > Head"), options);
    expect(alone.metrics[0].written).toBeLessThan(10);
    const shared = await runTestFlow(flowOf({ Head: head() }, "In > Head", "In > All"), options);
    expect(shared.metrics.find(({ step }) => step === "All").read).toBe(100);
  });
});

describe("failing rows", () => {
  const feeds = { In: numbered(5) };

  test("stop the run, and nothing is committed", async () => {
    const events = [];
    const flow = flowOf({ Check: rejectsWhere((n) => n === 3), Out: recorder("out", events) }, "In > Check > Out");
    const run = await runTestFlow(flow, { feeds });
    expect(run).toMatchObject({
      status: "failure",
      committed: false,
      error: { step: "Check", message: 'n "3" is odd' },
    });
    expect(events).toEqual(["open out", "rollback out"]);
  });

  test("go down an error hop with their count, description, field and code", async () => {
    const flow = flowOf({ Check: rejectsWhere((n) => n === 3) }, "In > Check > Out", "Check:rejected > Bad");
    const run = await runTestFlow(flow, { feeds });
    expect(numbers(run.rows("Out"))).toEqual([1, 2, 4, 5]);
    expect(run.rows("Bad")).toEqual([[3, 1, 'n "3" is odd', "n", "ODD"]]);
    expect(run.metrics[1]).toMatchObject({ read: 5, written: 4, rejected: 1, filtered: 0 });
  });

  test("stop the run again once the step that took them is gone", async () => {
    const flow = flowOf({ Check: rejectsWhere((n) => n === 3), Bad: { disabled: true } }, "In > Check:rejected > Bad");
    expect((await runTestFlow(flow, { feeds })).status).toBe("failure");
  });

  test("are taken out of rows that were picked or multiplied from them", async () => {
    const open = (run) => ({
      process(batch, reject) {
        reject(1, odd);
        run.dropped(batch.length - 2);
        return batch.select(Int32Array.of(2, 1, 1, 0)).slice(1);
      },
    });
    const flow = flowOf({ Step: { ...testStep({ rows: "expands", open }), onError: "set-aside" } }, "In > Step");
    const run = await runTestFlow(flow, { feeds });
    expect(run).toMatchObject({ status: "success", setAside: 1 });
    expect(run.rows("Step")).toEqual([[1]]);
  });

  test.for([
    [{ rows: 3 }, undefined],
    [{ rows: 2 }, "3 rows failed, more than the limit of 2"],
    [{ percent: 60 }, undefined],
    [{ percent: 59 }, "3 of 5 rows failed, more than the limit of 59%"],
  ])("are limited by %j", async ([errorLimit, message]) => {
    const flow = flowOf({ Check: { ...rejectsWhere((n) => n % 2), onError: "set-aside", errorLimit } }, "In > Check");
    const run = await runTestFlow(flow, { feeds, batchRows: 1 });
    expect(run.error?.message.split(". ")[0]).toBe(message);
  });
});

describe("outputs", () => {
  const feeds = { In: numbered(50) };

  test("commit at the end, databases before files", async () => {
    const events = [];
    const steps = { File: recorder("file", events), Table: recorder("table", events, { kind: "database" }) };
    await runTestFlow(flowOf(steps, "In > File > Table"), { feeds });
    expect(events.slice(2)).toEqual(["commit table", "commit file"]);
  });

  test("a step that waits starts after the commit, however many rows pile up for it", async () => {
    const events = [];
    const steps = { First: recorder("first", events), Second: { ...recorder("second", events), waitFor: ["First"] } };
    const run = await runTestFlow(flowOf(steps, "In > First > Second"), { feeds, batchRows: 1 });
    expect(events.slice(0, 3)).toEqual(["open first", "commit first", "open second"]);
    expect(run.rows("Second")).toHaveLength(50);
  });

  test("a failed commit rolls back the rest, and the log says what stays", async () => {
    const events = [];
    const commit = () => Promise.reject(new Error("refused"));
    const steps = {
      Table: recorder("table", events, { kind: "database" }),
      File: recorder("file", events, { commit }),
    };
    const run = await runTestFlow(flowOf(steps, "In > Table > File"), { feeds });
    expect(run).toMatchObject({
      status: "failure",
      committed: true,
      error: { message: "Could not commit file: refused" },
    });
    expect(run.log).toContain("Already committed, and kept: table");
  });

  test("a preview opens none", async () => {
    const events = [];
    const run = await runTestFlow(flowOf({ Out: recorder("out", events) }, "In > Out"), { feeds, preview: true });
    expect([events, run.rows("Out").length]).toEqual([[], 50]);
  });
});

test("copies work at the same time and keep the order", async () => {
  let [busy, most] = [0, 0];
  async function process(batch) {
    most = Math.max(most, ++busy);
    await setTimeout(batch.column(0).values[0] % 3);
    busy--;
    return batch;
  }
  const flow = flowOf(
    { Slow: { ...testStep({ copies: true, mostRows: 1, open: () => ({ process }) }), copies: 3 } },
    "In > Slow",
  );
  const run = await runTestFlow(flow, { feeds: { In: numbered(30) } });
  expect([run.rows("Slow"), most]).toEqual([numbered(30).rows, 3]);
  expect(run.metrics.filter(({ step }) => step === "Slow").map(({ read }) => read)).toEqual([10, 10, 10]);
});

test("a paused run stands still, and can be stopped", async () => {
  let transformation;
  const closed = [];
  const process = (batch) => (transformation.pause(), batch);
  const flow = flowOf(
    { Step: testStep({ open: () => ({ process, close: () => void closed.push("Step") }) }) },
    "In > Step",
  );
  const running = runTestFlow(flow, {
    feeds: { In: numbered(100) },
    batchRows: 1,
    onRun: (run) => (transformation = run),
  });
  await expect.poll(() => transformation?.paused).toBe(true);
  await setTimeout(20);
  expect(transformation.metrics()[1].read).toBe(1);
  transformation.stop();
  expect([(await running).status, closed]).toEqual(["stopped", ["Step"]]);
});

test("a run that is stopped while a source is asked for its fields is stopped, not failed", async () => {
  const stop = new AbortController();
  async function ask() {
    stop.abort();
    throw new Error("The connection is closed");
  }
  const flow = "{ samovar: 1, steps: [{ name: Read, type: text-file-input, file: in.csv }] }";
  const run = await runTestFlow(flow, { files: { "in.csv": "n\n1\n" }, ask, signal: stop.signal });
  expect([run.status, run.error]).toEqual(["stopped", undefined]);
});
