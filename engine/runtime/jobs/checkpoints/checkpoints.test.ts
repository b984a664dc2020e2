import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { homeFolder } from "../../../base/home.ts";
import {
  checkpoint,
  child,
  fail,
  jobOf,
  leaveRows,
  parallel,
  project,
  rows,
  rowsOf,
  setStage,
  stage,
} from "../../../testing/acted-jobs.mjs";

beforeEach(setStage);

describe("checkpoints", () => {
  const line = (entries) => jobOf({ B: checkpoint, ...entries }, "Start > A > B > C > D");

  test("the next run goes on after the last one, with its variables and rows, and success clears it", async () => {
    let seen;
    stage.acts = {
      A: ({ environment }) => environment.set("SET", "a"),
      B: leaveRows(rows),
      C: ({ environment }) => environment.set("SET", "c"),
      D: fail,
    };
    const run = project(line());
    expect(await run({ variables: { GIVEN: "g" } })).toMatchObject({ status: "failure", ran: "A B C" });
    stage.acts = { C: (context) => void (seen = [context.environment.expand("${SET}${GIVEN}"), rowsOf(context)]) };
    expect(await run()).toMatchObject({
      status: "success",
      ran: "C D",
      log: expect.stringContaining('Skipping "Start", "A", "B"'),
    });
    expect(seen).toEqual(["ag", rows]);
    stage.acts = {};
    expect((await run()).ran).toBe("A B C D");
  });

  test("other parameters, or asking for it, start afresh", async () => {
    stage.acts = { D: fail };
    const run = project(line());
    await run({ parameters: { DAY: "1" } });
    expect((await run({ parameters: { DAY: "2" } })).ran).toBe("A B C");
    expect((await run({ parameters: { DAY: "1" }, fromEntry: "B" })).ran).toBe("B C");
    expect((await run({ parameters: { DAY: "1" } })).ran).toBe("C");
    expect((await run({ parameters: { DAY: "1" }, fromStart: true })).ran).toBe("A B C");
  });

  test("entries after it may change, but those before it are not skipped silently once they have", async () => {
    stage.acts = { D: fail };
    const run = project(line());
    await run();
    const edit = (entries) => writeFileSync(join(run.folder, "main.job.yaml"), line(entries));
    edit({ C: { settings: { note: "fixed" } } });
    expect((await run()).ran).toBe("C");
    edit({ A: { settings: { note: "other" } } });
    expect(await run()).toMatchObject({
      started: false,
      error: { message: expect.stringContaining('"A" has changed since it ran') },
    });
    expect((await run({ resume: true })).ran).toBe("C");
  });

  test("a job whose checkpointed entry is gone does not pass for finished", async () => {
    stage.acts = { D: fail };
    const run = project(line());
    await run();
    writeFileSync(join(run.folder, "main.job.yaml"), jobOf({}, "Start > A > Renamed > C > D"));
    expect((await run()).error.message).toMatch(/"B" is no longer in its place(?!.*--resume)/);
    expect(await run({ resume: true })).toMatchObject({
      status: "failure",
      error: { message: expect.stringContaining('"B" is no longer in its place') },
    });
  });

  test("parallel branches that were replaced or added run, and the Join waits for them", async () => {
    const forked = (...heads) =>
      jobOf({ Start: parallel, A: checkpoint }, ...heads.map((head) => `Start > ${head} > Join`), "Join > Z");
    stage.acts = { B: fail };
    const run = project(forked("A", "B"));
    await run();
    writeFileSync(join(run.folder, "main.job.yaml"), forked("A", "Mended", "New"));
    const { status, ran } = await run();
    expect([status, ran]).toEqual(["success", expect.stringMatching(/^(Mended New|New Mended) Z$/)]);
  });

  test("nor are entries that ran with another value of a variable", async () => {
    stage.acts = { D: fail };
    const run = project(line({ A: { settings: { note: "${DAY}" } } }));
    await run({ variables: { DAY: "1", HOST: "mistyped" } });
    expect((await run({ variables: { DAY: "1", HOST: "mended" } })).ran).toBe("C");
    expect((await run({ variables: { DAY: "2" } })).error.message).toContain('"A" ran with another value of ${DAY}');
  });

  test("wherever that value comes from", async () => {
    stage.acts = { D: fail };
    const run = project(line({ A: { settings: { note: "${DAY}" } } }));
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv("DAY", "1");
    await run();
    expect((await run()).ran).toBe("C");
    const objection = async (options) => (await run(options)).error.message;
    expect(await objection({ variables: { DAY: "2" } })).toContain("another value of ${DAY}");
    vi.stubEnv("DAY", "2");
    expect(await objection()).toContain("another value of ${DAY}");
  });

  test.each([
    ["a sub-transformation", "sub.transform.yaml", "'a'", "'b'"],
    ["a parameter's default", "load.transform.yaml", "default: 1", "default: 2"],
    ["a convention", "load.transform.yaml", "UTC", "Asia/Tokyo"],
  ])("nor is a transformation in which %s has changed", async (_, name, before, after) => {
    stage.acts = { D: fail };
    const run = project(line({ A: { type: "transformation", settings: { file: "load.transform.yaml" } } }));
    const files = {
      "sub.transform.yaml": `samovar: 1
steps: [{ name: F, type: formula, oneRow: true, formulas: [{ field: x, expression: "'a'" }] }]`,
      "load.transform.yaml": `samovar: 1
parameters: { N: { default: 1 } }
conventions: { zone: UTC }
steps: [{ name: G, type: generate-rows, count: "\${N}" }, { name: S, type: sub-transformation, file: sub.transform.yaml }]`,
    };
    for (const [file, text] of Object.entries(files)) writeFileSync(join(run.folder, file), text);
    await run();
    expect((await run()).ran).toBe("C");
    writeFileSync(join(run.folder, name), files[name].replace(before, after));
    expect((await run()).error.message).toContain(`${name} has changed since it ran`);
  });

  test("a variable is not saved by another branch's checkpoint, if the entry that set it will run again", async () => {
    let count;
    stage.acts = {
      A: ({ environment }) => environment.set("COUNT", (count = String(Number(environment.variable("COUNT")) + 1))),
      B: () => expect.poll(() => stage.ran).toContain("A"),
      A2: fail,
    };
    const run = project(jobOf({ Start: parallel, B: checkpoint }, "Start > A > A2", "Start > B"));
    await run({ variables: { COUNT: "0" } });
    expect([(await run()).ran, count]).toEqual(["A", "1"]);
  });

  test("a password comes again from the entry that set it last", async () => {
    let seen;
    const set = (value) => ({ type: "set-variables", settings: { variables: [{ name: "PASSWORD", value }] } });
    stage.acts = { C: ({ environment }) => ((seen = environment.variable("PASSWORD")), fail()) };
    const run = project(jobOf({ A: set("${OLD}"), B: { ...set("${NEW}"), ...checkpoint } }, "Start > A > B > C"));
    await run({ variables: { OLD: "old", NEW: "new" } });
    seen = undefined;
    // What feeds a password is not kept either, so it is given again.
    expect((await run()).error.message).toContain("${NEW}");
    await run({ variables: { NEW: "newer" } });
    expect(seen).toBe("newer");
  });

  test("attempts are limited", async () => {
    stage.acts = { D: fail };
    const run = project(`${line()}checkpoints: { attempts: 2 }\n`);
    expect([(await run()).ran, (await run()).ran, (await run()).error.message]).toEqual([
      "A B C",
      "C",
      expect.stringContaining("has had its 2 attempts"),
    ]);
  });

  test("two runs cannot take the same one", async () => {
    let second;
    const run = project(line());
    stage.acts = { C: async () => void (second = await run()) };
    await run();
    expect(second).toMatchObject({
      started: false,
      error: { message: expect.stringContaining("holds its checkpoint") },
    });
  });

  test("a password is not saved", async () => {
    stage.acts = { A: ({ environment }) => environment.set("DB_PASSWORD", "planted-secret"), D: fail };
    const run = project(line());
    await run();
    for (const file of readdirSync(join(homeFolder(), "checkpoints")).filter((name) => name.endsWith(".sqlite"))) {
      expect(readFileSync(join(homeFolder(), "checkpoints", file), "latin1")).not.toContain("planted-secret");
    }
    expect((await run()).error.message).toContain("${DB_PASSWORD}, which was not saved");
    expect((await run({ variables: { DB_PASSWORD: "planted-secret" } })).ran).toBe("C");
  });

  test("wherever nested and parallel entries fail, each runs in the end, and none that is checkpointed runs twice", async () => {
    const names = ["A", "B", "C", "D", "E", "X", "Y", "Z"];
    const scenario = [
      fc.subarray(names),
      fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }),
      fc.boolean(),
    ];
    await fc.assert(
      fc.asyncProperty(...scenario, async (marked, failing, inParallel) => {
        const marks = (...own) =>
          Object.fromEntries(own.filter((name) => marked.includes(name)).map((name) => [name, checkpoint]));
        const entries = {
          ...marks("A", "B", "C", "D", "E"),
          Fork: { parallel: inParallel },
          Inner: child("inner.job.yaml"),
        };
        const main = jobOf(entries, "Start > A > Fork > B > Inner > Join > E", "Fork > C > D > Join");
        const run = project(main, { "inner.job.yaml": jobOf(marks("X", "Y", "Z"), "Start > X > Y > Z") });
        const toFail = [...failing];
        stage.ran = [];
        stage.acts = Object.fromEntries(
          names.map((name) => [name, () => toFail[0] !== name || (toFail.shift(), fail())]),
        );
        while ((await run({ logLevel: "nothing" })).status !== "success") expect(stage.ran.length).toBeLessThan(60);
        expect(stage.ran).toEqual(expect.arrayContaining(names));
        expect(stage.ran.at(-1)).toBe("E");
        for (const name of marked) expect(stage.ran.filter((each) => each === name)).toEqual([name]);
      }),
      { numRuns: 30 },
    );
  });

  test("a job that runs for each row goes on at the row that failed", async () => {
    let failing = "2";
    const seen = [];
    const note = ({ environment, name }) =>
      name === "Y" && environment.expand("${ID}") === failing
        ? fail()
        : void seen.push(name + environment.expand("${ID}"));
    stage.acts = { Rows: leaveRows([[1], [2], [3]]), X: note, Y: note };
    const Each = child("inner.job.yaml", { forEachRow: true, parameters: [{ name: "ID", field: "id" }] });
    const run = project(jobOf({ Each }, "Start > Rows > Each"), {
      "inner.job.yaml": jobOf({ X: checkpoint }, "Start > X > Y"),
    });
    await run();
    failing = undefined;
    expect((await run()).status).toBe("success");
    expect(seen.join(" ")).toBe("X1 Y1 X2 Y2 X3 Y3");
  });
});
