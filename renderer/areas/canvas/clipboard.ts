import type { Flow } from "../../../shared/flow.ts";
import { isOutsideForms } from "../../controls/commands/shortcuts.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { stepTypes } from "../../state/flows/step-types.ts";
import { activeDocument, currentSelection, editFlow, revealSteps, select } from "../../state/flows/tabs.ts";
import { host } from "../../host.ts";
import { toastError } from "../../controls/basics/index.ts";
import { withPlaces } from "../../state/flows/arrange.ts";
import { fragmentOf, insertFragment } from "./fragment.ts";
import { cardAround } from "../../state/flows/geometry.ts";
import type { Point } from "../../state/flows/geometry.ts";
import { view } from "./view.ts";

/** The last copy as a flow file's text. A menu may not read the system's clipboard, so it pastes this. */
let copied: Promise<string> | undefined;
let onSystemClipboard = false;

export const hasCopy = () => copied !== undefined;

export async function copySelection(): Promise<void> {
  onSystemClipboard = false;
  copied = host.flowToText(fragmentOf(activeDocument()!.flow, currentSelection()));
  await navigator.clipboard.writeText(await copied).then(
    () => (onSystemClipboard = true),
    () => {},
  );
}

function insert(fragment: Flow, at?: Point): void {
  let added = {};
  editFlow((flow) => (added = insertFragment(flow, fragment, stepTypes(), at && cardAround(at))));
  select(added);
  revealSteps(currentSelection().steps);
}

export async function paste(text?: string): Promise<void> {
  const at = view.pointer;
  const fragment = await host.flowFromText(text ?? (await copied) ?? "");
  const kind = activeDocument()?.flow.kind;
  if (fragment.kind !== kind)
    throw new Error(`What was copied from a ${fragment.kind} cannot be pasted into a ${kind}`);
  insert(withPlaces(fragment), at);
}

export const duplicate = () => insert(fragmentOf(activeDocument()!.flow, currentSelection()));

export function listenToClipboard(): void {
  const listen = (name: "copy" | "cut" | "paste", act: (event: ClipboardEvent) => void) =>
    document.addEventListener(name, (event) => {
      if (!activeDocument() || !isOutsideForms(document.activeElement)) return;
      event.preventDefault();
      act(event);
    });
  listen("copy", () => runCommand("edit.copy"));
  listen("cut", () => runCommand("edit.cut"));
  listen("paste", ({ clipboardData }) => {
    const text = hasCopy() && !onSystemClipboard ? undefined : clipboardData?.getData("text/plain");
    paste(text).catch(toastError);
  });
}
