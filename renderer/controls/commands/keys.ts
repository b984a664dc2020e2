const isMac = /Mac/.test(navigator.userAgent);

const keyLabels: Record<string, string> = isMac
  ? { Mod: "⌘", Shift: "⇧", Alt: "⌥", Enter: "↩", Delete: "⌫" }
  : { Mod: "Ctrl", Delete: "Del" };

const arrows: Record<string, string> = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

export const shortcutLabel = (shortcut: string) =>
  shortcut
    .split("+")
    .map((key) => keyLabels[key] ?? arrows[key] ?? key)
    .join(isMac ? "" : "+");

const isAscii = (key: string) => /^[ -~]+$/.test(key);

export function matchesShortcut(event: KeyboardEvent, shortcut: string): boolean {
  const parts = shortcut.split("+");
  const key = parts.at(-1) === "Plus" ? "+" : parts.at(-1)!;
  const mod = isMac ? event.metaKey : event.ctrlKey;
  if (/^\W$/.test(key)) {
    // A sign counts whatever it takes to type it: Shift, Option, or AltGr, which Windows may tell as Ctrl and Alt.
    const isAltGraph = !isMac && event.ctrlKey && event.altKey;
    return event.key === key && (mod && !isAltGraph) === parts.includes("Mod");
  }
  // With Option on a Mac, and on layouts in other scripts, a letter's key types something else. So do French digits.
  const byPlace = !isAscii(event.key) || (event.code.startsWith("Digit") && !(isMac && event.altKey));
  const typed = byPlace ? event.code.replace(/^(Key|Digit)/, "") : event.key;
  return (
    typed.toLowerCase() === key.toLowerCase() &&
    mod === parts.includes("Mod") &&
    event.altKey === parts.includes("Alt") &&
    event.shiftKey === parts.includes("Shift")
  );
}

export const isTextEntry = (target: EventTarget | null) =>
  target instanceof HTMLElement &&
  (target.isContentEditable || target.matches("textarea, input:not([type=checkbox], [type=radio])"));
