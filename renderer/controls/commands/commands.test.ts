import { expect, test, vi } from "vitest";
import { search } from "./search.ts";

vi.stubGlobal("navigator", { userAgent: "Windows" });
const { matchesShortcut } = await import("./keys.ts");

const none = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

test.each([
  ["Mod+/", { key: "/", code: "Digit7", ctrlKey: true, shiftKey: true }, true],
  ["Mod+=", { key: "=", code: "Digit0", ctrlKey: true, shiftKey: true }, true],
  ["Mod+0", { key: "=", code: "Digit0", ctrlKey: true, shiftKey: true }, false],
  ["Mod+Plus", { key: "+", code: "BracketRight", ctrlKey: true }, true],
  ["]", { key: "]", code: "Digit9", ctrlKey: true, altKey: true }, true],
  ["]", { key: "]", code: "BracketRight", ctrlKey: true }, false],
  ["Mod+Z", { key: "z", code: "KeyY", ctrlKey: true }, true],
  ["Mod+Y", { key: "z", code: "KeyY", ctrlKey: true }, false],
  ["Mod+E", { key: "€", code: "KeyE", ctrlKey: true, altKey: true }, false],
  ["Alt+1", { key: "&", code: "Digit1", altKey: true }, true],
  ["Mod+S", { key: "ы", code: "KeyS", ctrlKey: true }, true],
])("%s on German, French and Russian layouts: %j", (shortcut, event, matches) => {
  expect(matchesShortcut({ ...none, ...event }, shortcut)).toBe(matches);
});

test("a name wins over a keyword, and punctuation does not count", () => {
  const items = [
    { label: "Add SQL", ownName: "SQL", words: ["join"] },
    { label: "Add Database join", ownName: "Database join" },
    { label: "Add Join", ownName: "Join" },
    { label: "Add Insert/update", ownName: "Insert/update" },
  ];
  const found = (text) => search(items, text).map(({ ownName }) => ownName);
  expect(found("join")).toEqual(["Join", "Database join", "SQL"]);
  expect(found("Insert / Update")).toEqual(["Insert/update"]);
});
