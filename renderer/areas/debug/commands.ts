import { registerCommands } from "../../controls/commands/registry.ts";
import { activeDocument, currentSelection } from "../../state/flows/store.ts";
import { registerBadge } from "../../state/window/badges.tsx";
import { canStart, currentRun } from "../../state/runs/store.ts";
import { startRun } from "../runs/start.ts";
import { editBreakpoint } from "./breakpoint-dialog.tsx";
import type { Place } from "./breakpoints.ts";
import { changeDebugSettings, debugSettings, isAt, setBreakpoint, watchBreakpoints } from "./breakpoints.ts";
import { DebugPanel } from "./debug-panel.tsx";
import { HopMark, StepMark } from "./marks.tsx";
import { currentPause, goOn, nextRow } from "./pause.ts";
import { showTrace } from "../trace/trace-dialog.tsx";

watchBreakpoints();
registerBadge("step", StepMark);
registerBadge("hop", HopMark);
registerBadge("under-canvas", DebugPanel);

const isTransformation = () => activeDocument()?.flow.kind === "transformation";

function selectedPlace(): Place | undefined {
  const { steps, hops } = currentSelection();
  if (!isTransformation() || steps.length + hops.length !== 1) return undefined;
  return steps.length > 0 ? { step: steps[0] } : { step: hops[0].to, from: hops[0].from };
}

function toggleBreakpoint(): Promise<void> {
  const place = selectedPlace()!;
  return setBreakpoint(place, debugSettings().breakpoints.some(isAt(place)) ? undefined : "");
}

const debugging = { menu: "Run", section: "debug" } as const;
const breakpoints = { menu: "Run", section: "breakpoints" } as const;
const onPlace = { ...breakpoints, enabled: () => selectedPlace() !== undefined };

registerCommands([
  {
    id: "debug.start",
    title: "Debug",
    shortcut: "Mod+F9",
    ...debugging,
    enabled: () => isTransformation() && canStart(),
    run: () => startRun({ debug: debugSettings() }),
  },
  {
    id: "debug.continue",
    title: "Continue with the row",
    shortcut: "F8",
    ...debugging,
    enabled: () => currentPause() !== undefined,
    run: () => goOn({}),
  },
  {
    id: "debug.next-row",
    title: "Next row",
    shortcut: "F10",
    ...debugging,
    enabled: () => currentRun()?.debug !== undefined && currentRun()?.state === "paused",
    run: nextRow,
  },
  {
    id: "debug.skip",
    title: "Skip the row",
    ...debugging,
    enabled: () => currentPause() !== undefined,
    run: () => goOn({ skip: true }),
  },
  {
    id: "debug.trace",
    title: "Where did a row go?",
    ...debugging,
    context: ["canvas"],
    enabled: isTransformation,
    run: () => showTrace(),
  },
  {
    id: "debug.breakpoint",
    title: "Toggle breakpoint",
    shortcut: "Alt+B",
    ...onPlace,
    context: ["step", "hop"],
    run: toggleBreakpoint,
  },
  {
    id: "debug.condition",
    title: "Breakpoint with a condition…",
    ...onPlace,
    context: ["step", "hop"],
    run: () => editBreakpoint(selectedPlace()!),
  },
  {
    id: "debug.remove-all",
    title: "Remove all breakpoints",
    ...breakpoints,
    enabled: () => debugSettings().breakpoints.length > 0,
    run: () => changeDebugSettings({ breakpoints: [] }),
  },
  {
    id: "debug.pause-on-failure",
    title: "Pause on failing rows when debugging",
    ...breakpoints,
    enabled: () => isTransformation() && !debugSettings().pauseOnFailure,
    run: () => changeDebugSettings({ pauseOnFailure: true }),
  },
]);
