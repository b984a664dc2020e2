import type { Failure } from "../../../../shared/run.ts";
import { SettingError } from "../../../base/errors.ts";
import type { Remedy } from "../../../sdk/step.ts";
import { columnNames } from "../detection/match-columns.ts";
import { MOST_DETECTED_FIELDS } from "./detect-records.ts";
import type { RawRecord } from "./record.ts";

/** What the readers of JSON and XML share about the parts of a document around its rows. */

export const onlyRowsFix = (rows: string) => ({ label: `Read only ${rows}`, settings: { rows } });

/** Names for the fields of rows, and then for those from beside them. */
export function namesWithOuter(inner: string[], outer: string[]): string[] {
  const taken = new Set(inner.map((name) => name.toLowerCase()));
  const names = [...inner, ...outer.map((name) => (taken.has(name.toLowerCase()) ? `parent_${name}` : name))];
  if (names.length <= MOST_DETECTED_FIELDS) return columnNames(names);
  throw new SettingError("rows", `Over ${MOST_DETECTED_FIELDS} values lie in and beside the rows. Set Rows`);
}

/** The start of the message for a document that lacks the path of its rows. */
export const NO_ROWS = "it has nothing at";

export const noRowsFix = { label: "Take that for an empty list", settings: { requirePaths: false } };

/** For documents from a field. */
export function noRowsRemedies(failures: Failure[]): Remedy[] {
  const cures = ({ detail }: Failure) => detail?.includes(NO_ROWS) ?? false;
  return failures.some(cures) ? [{ ...noRowsFix, message: "lack the path of the rows", cures }] : [];
}

/** Those of the fields at these positions that none of the records has. A null counts as being there. */
export const stillMissing = (missing: number[], records: RawRecord[]) =>
  missing.filter((index) => records.every(({ cells }) => cells[index] === undefined));

export const noRowHas = (path: string) =>
  `no row has ${path}. Check the path, or turn off "Fail if a path finds nothing"`;
