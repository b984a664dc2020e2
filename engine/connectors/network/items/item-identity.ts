import { hash } from "node:crypto";
import type { PathField } from "../../formats/records/nesting.ts";
import type { RawRecord } from "../../formats/records/record.ts";

/** What the API calls a field. A position goes by this, so that it outlasts a renaming. */
export const sourceName = ({ name, path }: Pick<PathField, "name" | "path">) => path || name;

export const hashOfCells = ({ cells }: RawRecord, at: number[]) =>
  hash("sha256", JSON.stringify(at.length > 0 ? at.map((index) => cells[index]) : cells), "base64").slice(0, 12);
