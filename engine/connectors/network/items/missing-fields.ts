import { counted } from "../../../../shared/run-words.ts";
import { withFixes } from "../../../base/errors.ts";
import type { Logger } from "../../../base/logger.ts";
import type { NestedSettings, Nesting } from "../../formats/records/nesting.ts";
import { childrenOf, listFields } from "../../formats/records/nesting.ts";
import { noRowHas, stillMissing } from "../../formats/records/outside-rows.ts";
import type { RawRecord } from "../../formats/records/record.ts";
import { Malformed } from "../../formats/records/record.ts";

/** Fewer items than this may all leave out an optional key by chance. */
const ENOUGH_ITEMS = 50;

interface MissingFields {
  /** Every field has been found, also in the lists within. */
  isSettled(): boolean;
  note(items: RawRecord[]): Promise<void>;
  /** Throws if enough items lack a field. With a log, it warns of a field that fewer lack. */
  check(log?: Logger): void;
}

/** Finds the listed fields that no item of a run has, or no item of a child output. */
export function missingFields(
  nesting: Nesting<NestedSettings>,
  settings: NestedSettings,
  isStrict: boolean,
  child?: NestedSettings["children"][number],
): MissingFields {
  const { fields, detected } = child ?? settings;
  const all = [...fields, ...listFields(nesting, settings, child?.name)];
  const needsLists = nesting.hasEmptyLists && !settings.missingLists;
  let missing = [...all.keys()].filter((at) => (at < fields.length ? !detected : needsLists));
  let count = 0;
  const lists = childrenOf(settings, child?.name).map((index) => {
    const own = settings.children[index];
    const read = [...own.fields, ...listFields(nesting, settings, own.name)];
    const format = nesting.format({ ...nesting.ofItems(settings), fields: read }, false, false);
    return { format, inner: missingFields(nesting, settings, isStrict, own) };
  });

  async function noteList({ format, inner }: (typeof lists)[number], text: string): Promise<void> {
    const line = nesting.asLine(text);
    try {
      if (line) for await (const part of format.read([nesting.asDocument([line])], "")) await inner.note(part);
    } catch (error) {
      // Such a list fails its item later.
      if (!(error instanceof Malformed)) throw error;
    }
  }

  return {
    isSettled: () => missing.length === 0 && lists.every(({ inner }) => inner.isSettled()),
    async note(items) {
      count += items.length;
      missing = stillMissing(missing, items);
      for (const [at, list] of lists.entries())
        for (const { cells } of items) {
          if (list.inner.isSettled()) break;
          await noteList(list, cells[fields.length + at] ?? "");
        }
    },
    check(log) {
      if (count > 0 && missing.length > 0) {
        const paths = missing.map((at) => all[at].path || all[at].name).join(" or ");
        const message = `Of ${counted(count, "item")}${child ? ` in ${child.name}` : ""}, ${noRowHas(paths)}`;
        if (count >= ENOUGH_ITEMS || (isStrict && log))
          throw withFixes(new Error(message), [{ label: "Read it as null", settings: { requirePaths: false } }]);
        log?.warn(message);
      }
      for (const { inner } of lists) inner.check(log);
    },
  };
}
