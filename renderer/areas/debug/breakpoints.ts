import { create } from "zustand";
import type { Analysis } from "../../../shared/analysis.ts";
import type { FlowDocument } from "../../../shared/api/document.ts";
import type { Breakpoint, DebugSettings } from "../../../shared/debug.ts";
import { usualDebugSettings } from "../../../shared/debug.ts";
import type { Hop } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import type { Rename } from "../../../shared/renames.ts";
import { queueEdit } from "../../controls/commands/pending-edits.ts";
import { guardRenames, onRenames } from "../../state/flows/tabs.ts";
import { runInputsOf } from "../../state/project/run-inputs.ts";
import { activeDocument, onActiveDocument, useActiveDocument } from "../../state/flows/store.ts";
import { host, onHostEvent, useConnection, windowId } from "../../host.ts";
import { currentLiveRun, isBeingDebugged } from "../../state/runs/store.ts";
import { toastError } from "../../controls/basics/index.ts";
import { onFlowMoved } from "../../state/project/flow-moves.ts";

export type Place = Pick<Breakpoint, "step" | "from">;

const useByFile = create<Record<string, DebugSettings | undefined>>(() => ({}));

export const isAt = (place: Place) => (other: Place) => other.step === place.step && other.from === place.from;

export const describePlace = ({ step, from }: Place) => (from === undefined ? step : `${from} → ${step}`);

/** The port whose rows a breakpoint sees. */
export function watchedPort({ step, from }: Place, analysed: Analysis["steps"][string] | undefined, hops: Hop[]) {
  const { inputFields = {}, outputs = [], effects } = analysed ?? {};
  if (from !== undefined)
    return { of: "input", port: hops.find((hop) => hop.from === from && hop.to === step)?.input ?? MAIN } as const;
  if (effects && MAIN in inputFields) return { of: "input", port: MAIN } as const;
  return { of: "output", port: outputs.at(0)?.name ?? MAIN } as const;
}

export const debugSettings = () => useByFile.getState()[activeDocument()?.file ?? ""] ?? usualDebugSettings;

export function useDebugSettings(): DebugSettings {
  const file = useActiveDocument()?.file ?? "";
  return useByFile((byFile) => byFile[file] ?? usualDebugSettings);
}

async function keep(file: string, settings: DebugSettings): Promise<void> {
  useByFile.setState({ [file]: settings });
  await host.saveDebugSettings(file, settings, windowId);
}

/** Shows the stored settings, unless this window changes them while they are read. */
async function load(file: string): Promise<void> {
  const shown = useByFile.getState()[file];
  const saved = await host.debugSettings(file);
  if (useByFile.getState()[file] === shown && JSON.stringify(saved) !== JSON.stringify(shown))
    useByFile.setState({ [file]: saved });
}

/** A debug run that is going takes the change from its next row on. If it refuses, nothing changes. */
export async function changeDebugSettings(change: Partial<DebugSettings>): Promise<void> {
  const [{ file }, run] = [activeDocument()!, currentLiveRun()];
  const settings = { ...debugSettings(), ...change };
  if (run?.debug) await host.configureDebug(run.id, settings);
  await keep(file, settings);
}

/** Without a condition, even an empty one, the breakpoint is removed. */
export function setBreakpoint(place: Place, condition: string | undefined): Promise<void> {
  const others = debugSettings().breakpoints.filter((other) => !isAt(place)(other));
  return changeDebugSettings({ breakpoints: condition === undefined ? others : [...others, { ...place, condition }] });
}

function followRename({ flow: before }: FlowDocument, { file, flow }: FlowDocument): void {
  const settings = useByFile.getState()[file];
  if (!settings?.breakpoints.length || before.steps.length !== flow.steps.length) return;
  const renamed = (name: string) =>
    flow.steps.some((step) => step.name === name)
      ? name
      : (flow.steps[before.steps.findIndex((step) => step.name === name)]?.name ?? name);
  const breakpoints = settings.breakpoints.map((each) => ({
    ...each,
    step: renamed(each.step),
    from: each.from && renamed(each.from),
  }));
  if (breakpoints.some((each, index) => !isAt(each)(settings.breakpoints[index])))
    keep(file, { ...settings, breakpoints }).catch(toastError);
}

/** Conditions follow the fields of the rows that they see, and the parameters. */
async function followInConditions(document: FlowDocument, renames: Rename[]): Promise<void> {
  const { file, flow } = document;
  const settings = useByFile.getState()[file];
  if (!settings?.breakpoints.some(({ condition }) => condition)) return;
  const { steps } = await host.analyse({ ...document, inputs: runInputsOf(file) });
  async function follow(breakpoint: Breakpoint): Promise<Breakpoint> {
    const { step, condition } = breakpoint;
    if (!condition) return breakpoint;
    const { of, port } = watchedPort(breakpoint, steps[step], flow.hops);
    const seen = renames.filter(
      (each) => each.of === "parameters" || (each.of === of && each.step === step && each.port === port),
    );
    return { ...breakpoint, condition: await host.renameInCondition(condition, seen) };
  }
  const breakpoints = await Promise.all(settings.breakpoints.map(follow));
  if (useByFile.getState()[file] === settings) await keep(file, { ...settings, breakpoints });
}

/** A run knows its steps, fields and parameters by the names that they had at its start. */
const WHILE_DEBUGGING =
  "Steps, fields and parameters cannot be renamed while the flow is being debugged. Stop the run first";

export function watchBreakpoints(): void {
  guardRenames((file) => (isBeingDebugged(file) ? WHILE_DEBUGGING : undefined));
  onRenames((document, renames) => {
    if (renames.some(({ of }) => of !== "steps")) void queueEdit(() => followInConditions(document, renames));
  });
  let last: FlowDocument | undefined;
  onFlowMoved((from, to) => {
    const settings = useByFile.getState()[from];
    useByFile.setState({ [from]: undefined, ...(to !== undefined && { [to]: settings }) });
  });
  onActiveDocument((document) => {
    if (document && last?.file === document.file) followRename(last, document);
    else if (document) load(document.file).catch(toastError);
    last = document;
  });
  onHostEvent("debugSettingsChanged", (file, settings, from) => {
    if (from !== windowId) useByFile.setState({ [file]: settings });
  });
  // No event comes from another program, nor while the connection is down. A look that fails is made again later.
  const look = () => last && void load(last.file).catch(() => {});
  window.addEventListener("focus", look);
  useConnection.subscribe((state, earlier) => state.returns !== earlier.returns && look());
}
