import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { freeName } from "../shared/graph.ts";
import { loadFlow } from "../engine/app/flows/load-flow.ts";
import { runTest } from "../engine/app/step-tests/run-test.ts";
import { readTests } from "../engine/storage/step-tests/test-file.ts";
import { runTestFlow } from "../engine/testing/run.ts";
import { scratch } from "../engine/testing/scratch.ts";
import { isActive } from "../shared/run-record.ts";
import { mapSettings } from "../shared/settings.ts";
import { headlessWindow } from "./headless-window.ts";
import { fieldNames, sidePorts, startingFiles, stepMakers, stepNames } from "./random-steps.ts";

// Random edits go through the window's own stores to a real host. A model of plain copies says what must then be shown.

const app = await headlessWindow();
const { host } = app;
afterAll(() => app.close());

const shown = () => app.activeDocument().flow;
const copyOf = (flow) => JSON.parse(JSON.stringify(flow));
const hasErrors = ({ problems }) => problems.some(({ severity }) => severity === "error");
const analyse = () => host.analyse(app.activeDocument());

/** How often each thing that is checked came about, so that the test cannot pass by never getting there. */
const seen = { renamed: 0, followed: 0, refused: 0, undone: 0, saved: 0, recovered: 0, finished: 0, stopped: 0 };

/** The values that leave each step, by the steps' order. Nothing if the flow has problems. */
async function results({ folder }) {
  const analysis = await analyse();
  if (hasErrors(analysis)) return undefined;
  const { error, rows } = await runTestFlow(shown(), { folder });
  expect(error, "a flow with no problems runs").toBeUndefined();
  return shown().steps.map(({ name }) => (analysis.steps[name].active ? rows(name) : []));
}

/** An edit is one step of undo, or none if it changed nothing. */
async function edit(model, change) {
  const before = copyOf(shown());
  const original = shown();
  await change();
  if (shown() === original) return false;
  model.past.push(before);
  model.future = [];
  model.shown = copyOf(shown());
  return true;
}

async function rename(model, change) {
  const before = await results(model);
  app.useToasts.setState({ toasts: [] });
  const isMade = await edit(model, change);
  const [toast] = app.useToasts.getState().toasts;
  if (toast?.tone === "error") {
    expect(toast.message).toMatch(/^Not renamed/);
    expect(isMade, "a refused renaming changes nothing").toBe(false);
    seen.refused++;
  }
  if (!before || !isMade) return;
  expect(await results(model), "a renaming keeps the results").toEqual(before);
  seen.renamed++;
  if (toast) seen.followed++;
}

/** The settings in which a step names fields that it makes. */
function namesIn({ type, settings }) {
  const found = [];
  mapSettings(app.stepType(type).schema, settings, (name, { control }, path) => {
    if (control === "new-field") found.push({ path, name });
  });
  return found;
}

function travel(model, from, to, move) {
  if (model[from].length === 0) return;
  move();
  model[to].push(model.shown);
  model.shown = model[from].pop();
  seen.undone++;
}

async function run(stop) {
  await app.launch((document, inputs) => host.startRun(document, inputs));
  const { id, file } = app.currentRun();
  if (stop) await host.stopRun(id);
  const ended = async () => !isActive(await host.readRun(id));
  await vi.waitUntil(ended, { timeout: 30_000 });
  const record = await host.readRun(id);
  app.showRun(record);
  expect(app.canStart(), `${file} can be run again`).toBe(true);
  return record;
}

const actions = {
  async add(model, pick) {
    const analysis = await analyse();
    const fieldsOf = (name) => analysis.steps[name].outputFields.main ?? [];
    const givers = shown().steps.filter(({ name }) => fieldsOf(name).some(({ type }) => type === "integer"));
    const from = { main: pick(givers.slice(-3)).name, right: pick(givers).name };
    const type = pick(Object.keys(stepMakers));
    const settings = stepMakers[type]({
      any: (port = "main") => pick(fieldsOf(from[port])).name,
      number: (port = "main") => pick(fieldsOf(from[port]).filter((field) => field.type === "integer")).name,
      fresh: () => pick(fieldNames),
    });
    await edit(model, () =>
      app.editFlow((flow) => {
        const name = freeName(flow, type);
        app.addStep(flow, { name, type, settings }, [0, 0]);
        flow.hops.push({ from: from.main, to: name });
        if (sidePorts[type]) flow.hops.push({ from: from.right, to: name, input: sidePorts[type] });
      }),
    );
  },
  async connect(model, pick) {
    const hop = { from: pick(shown().steps).name, to: pick(shown().steps.slice(-2)).name };
    if (app.whyNotHop(shown(), await analyse(), hop)) return;
    await edit(model, () => app.editFlow((flow) => flow.hops.push(hop)));
    await backOutOfProblems(model, pick);
  },
  async paste(model, pick) {
    const { steps } = shown();
    const selection = { steps: steps.slice(0, 1 + steps.indexOf(pick(steps.slice(0, 4)))).map(({ name }) => name) };
    const text = await host.flowToText(app.fragmentOf(shown(), { ...selection, hops: [], notes: [] }));
    const fragment = await host.flowFromText(text);
    await edit(model, () => app.editFlow((flow) => app.insertFragment(flow, fragment, app.stepTypes())));
    await backOutOfProblems(model, pick);
  },
  async renameField(model, pick) {
    const step = pick(shown().steps.filter((each) => namesIn(each).length > 0));
    await rename(model, () =>
      app.renameFields(step.name, [{ path: pick(namesIn(step)).path, name: pick(fieldNames) }]),
    );
  },
  async swapFields(model, pick) {
    const step = pick(shown().steps.filter((each) => namesIn(each).length > 1));
    const [one, other] = namesIn(step);
    const changes = [
      { path: one.path, name: other.name },
      { path: other.path, name: one.name },
    ];
    await rename(model, () => app.renameFields(step.name, changes));
  },
  renameStep: (model, pick) => rename(model, () => app.renameStep(pick(shown().steps).name, pick(stepNames))),
  async renameParameter(model, pick) {
    const [from] = Object.keys(shown().parameters);
    const to = pick(["LEAST", "FROM", "low limit"].filter((name) => name !== from));
    await rename(model, () => app.renameParameters([[from, to]]));
  },
  undo: (model) => travel(model, "past", "future", app.undo),
  redo: (model) => travel(model, "future", "past", app.redo),
  async save({ file, folder }) {
    expect(await app.saveTab(app.activeTab().id)).toBe(true);
    expect(app.isDirty(app.activeTab())).toBe(false);
    const loaded = await loadFlow(file);
    const differences = await host.compareFlows(loaded.flow, shown());
    expect(differences, "what is saved is what is shown").toMatchObject({ steps: [], hops: [], settings: [] });
    for (const each of readTests(join(folder, "a.test.yaml")).tests)
      expect((await runTest(loaded, each)).differences).toEqual([]);
    seen.saved++;
  },
  /** As when the page is reloaded: unsaved edits come back, and one undo leads to what is saved. */
  async reload(model) {
    const wasDirty = app.isDirty(app.activeTab());
    const text = await host.flowToText(shown());
    await app.keepWork();
    await app.showProject(model.file);
    expect(await host.flowToText(shown())).toBe(text);
    Object.assign(model, { shown: copyOf(shown()), past: app.activeTab().past.map(copyOf), future: [] });
    if (wasDirty) seen.recovered++;
  },
  async run(model) {
    const expected = await results(model);
    if (!expected) return;
    const { state, metrics } = await run(false);
    expect(state).toBe("success");
    expect(metrics.find(({ step }) => step === shown().steps[2].name).written).toBe(expected[2].length);
    seen.finished++;
  },
  async stop() {
    if (hasErrors(await analyse())) return;
    expect((await run(true)).state).toMatch(/^(stopped|success)$/);
    seen.stopped++;
  },
};

/** Most users undo an edit that breaks their flow. Without that, few flows here would have results to compare. */
async function backOutOfProblems(model, pick) {
  if (hasErrors(await analyse()) && pick([true, true, true, false])) actions.undo(model);
}

const weights = {
  ...Object.fromEntries(Object.keys(actions).map((name) => [name, 6])),
  add: 25,
  renameField: 40,
  run: 2,
  stop: 2,
};

const move = fc.record({
  action: fc.oneof(...Object.entries(weights).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight }))),
  choices: fc.array(fc.noBias(fc.nat(999)), { minLength: 12, maxLength: 12 }),
});

async function play(moves) {
  const folder = scratch(startingFiles);
  const file = join(folder, "a.transform.yaml");
  await host.trust(file);
  await app.showProject(file);
  const model = { folder, file, shown: copyOf(shown()), past: [], future: [] };
  for (const { action, choices } of moves) {
    let turn = 0;
    await actions[action](model, (list) => list[choices[turn++ % choices.length] % list.length]);
    expect(copyOf(shown()), `what is shown after ${action}`).toEqual(model.shown);
    expect(app.activeTab().past).toHaveLength(model.past.length);
  }
  await actions.save(model);
}

// SAMOVAR_TEST_SEED plays other edits.
test("random edits are undone exactly, saved as shown, and keep their results when renamed", async () => {
  await app.loadStepTypes();
  const seed = Number(process.env.SAMOVAR_TEST_SEED ?? 1);
  const moves = fc.array(fc.noBias(move), { minLength: 40, maxLength: 40 });
  await fc.assert(fc.asyncProperty(moves, play), { seed, numRuns: 8, endOnFailure: true });
  expect(Object.keys(seen).filter((key) => seen[key] === 0)).toEqual([]);
}, 180_000);
