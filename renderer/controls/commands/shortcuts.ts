import { isTextEntry, matchesShortcut } from "./keys.ts";
import { pendingEdits } from "./pending-edits.ts";
import type { Command } from "./registry.ts";
import { allCommands, isEnabled, runCommand, shortcutsOf } from "./registry.ts";

const PANELS = ".pane-right, .pane-bottom";
const OVERLAYS = ".dialog, [role=menu]";

/** A control that is removed or disabled leaves nothing with the focus, and its keys must not fall to the canvas. */
let lastUsedPanel = false;

function notePlace({ target }: Event): void {
  if (!(target instanceof Element) || target.closest(`${OVERLAYS}, .overlay, .suggestions`)) return;
  lastUsedPanel = target.closest(PANELS) !== null;
}

/** Whether the keys are meant for no form, panel, dialog or selected text. The clipboard is then the canvas's. */
export function isOutsideForms(target: EventTarget | null): boolean {
  if (!(target instanceof Element) || isTextEntry(target) || document.querySelector(OVERLAYS)) return false;
  if (target.closest(".canvas")) return true;
  return !getSelection()?.toString() && (target === document.body ? !lastUsedPanel : !target.closest(PANELS));
}

/** The canvas also has the keys while nothing has the focus. */
export const isCanvasTarget = (target: EventTarget | null) =>
  isOutsideForms(target) &&
  (target === document.body || (target as Element).closest(".react-flow, .canvas:focus") !== null);

function inScope({ scope }: Command, target: EventTarget | null): boolean {
  if (scope === "system") return false;
  return scope === "canvas" ? isCanvasTarget(target) : scope !== "outside-text" || !isTextEntry(target);
}

export function listenForShortcuts(): void {
  window.addEventListener("pointerdown", notePlace, true);
  window.addEventListener("focusin", notePlace, true);
  window.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || document.querySelector(OVERLAYS)) return;
    const matching = allCommands().filter(
      (command) => shortcutsOf(command).some((keys) => matchesShortcut(event, keys)) && inScope(command, event.target),
    );
    if (matching.length > 0) event.preventDefault();
    const run = () => {
      const command = matching.find(isEnabled);
      if (command) runCommand(command.id);
    };
    // An edit that is under way may enable the command.
    const edits = !matching.some(({ movesFocus }) => movesFocus) && pendingEdits();
    if (edits) void edits.then(run);
    else run();
  });
}
