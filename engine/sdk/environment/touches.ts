import type { Flow } from "../../../shared/flow.ts";

/** What a step or entry was seen to do in a run, where its settings do not tell. It is plain data, and holds no rows. */
export interface Touch {
  /** By output, the names of its fields. */
  fields?: Record<string, string[]>;
  /** The files that it read or wrote. */
  files?: string[];
  /** The tables that its rows named. */
  tables?: string[];
  /** The tables that it copied. */
  copies?: { from: string; to: string; columns: string[] }[];
  /** The tables that it made records in or looked them up in. Columns with no field get a key or a fixed value. */
  records?: { table: string; isWritten: boolean; columns: { column: string; field?: string }[] }[];
  /** The flow that it made of a template. */
  flow?: Flow;
  /** Those of the transformation that ran inside it. */
  inner?: Touches;
}

/** By step or entry. */
export type Touches = Record<string, Touch>;
