import { isTextEntry, matchesShortcut } from "./keys.ts";
import { pendingEdits } from "./pending-edits.ts";
import type { Command } from "./registry.ts";
import { allCommands, isEnabled, runCommand, shortcutsOf } from "./registry.ts";

/** The canvas also has the keys while nothing has the focus, unless the user has selected some text. */
export const isCanvasTarget = (target: EventTarget | null) =>
  target instanceof Element &&
  !isTextEntry(target) &&
  (target === document.body ? !getSelection()?.toString() : Boolean(target.closest(".react-flow, .canvas:focus")));

function inScope({ scope }: Command, target: EventTarget | null): boolean {
  if (scope === "system") return false;
  return scope === "canvas" ? isCanvasTarget(target) : scope !== "outside-text" || !isTextEntry(target);
}

export function listenForShortcuts(): void {
  window.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || document.querySelector(".dialog, [role=menu]")) return;
    const matching = allCommands().filter(
      (command) => shortcutsOf(command).some((keys) => matchesShortcut(event, keys)) && inScope(command, event.target),
    );
    if (matching.length > 0) event.preventDefault();
    const run = () => {
      const command = matching.find(isEnabled);
      if (command) runCommand(command.id);
    };
    // An edit that is under way may enable the command.
    const edits = pendingEdits();
    if (edits) void edits.then(run);
    else run();
  });
}
