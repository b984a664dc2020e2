import type { Position } from "../../../sdk/position.ts";
import type { RawRecord } from "../../formats/records/record.ts";
import type { CursorPosition } from "./cursor-window.ts";
import type { CursorProgress, OpenCursor } from "./item-cursor.ts";

type Open = (stored: Position<CursorPosition>, progress?: CursorProgress) => OpenCursor;

/**
 * For targets of both kinds. A second position tells items apart by all their values, and what is new only to that one is
 * an edit, which is added to `edits`.
 */
export function withEdits(
  open: Open,
  stored: Position<CursorPosition>,
  edits: WeakSet<RawRecord>,
  progress?: CursorProgress,
): OpenCursor {
  const ofValues = (position?: CursorPosition) => position && (position.byValues ?? position);
  let byValues: CursorPosition | undefined;
  const first = open({ ...stored, moveTo: (value) => stored.moveTo({ ...value, byValues }) }, progress);
  const second = open(
    {
      value: ofValues(stored.value),
      until: ofValues(stored.until),
      mustNotRepeat: false,
      targets: stored.targets?.filter(({ keyFields }) => keyFields),
      moveTo: (value) => void (byValues = value),
    },
    progress?.byValues,
  );
  return {
    request: first.request,
    newAmong(items) {
      const fresh = new Set(first.newAmong(items));
      for (const item of second.newAmong(items)) if (!fresh.has(item)) edits.add(item);
      return items.filter((item) => fresh.has(item) || edits.has(item));
    },
    async recallFor(items, allPages) {
      for (const each of [first, second]) await each.recallFor(items, allPages);
    },
    progress: () => ({ ...first.progress(), byValues: second.progress() }),
    move() {
      second.move();
      first.move();
    },
  };
}
