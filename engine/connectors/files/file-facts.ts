import { basename, dirname, extname, parse } from "node:path";
import { pathToFileURL } from "node:url";
import { isAddress, rootOf, withoutQuery } from "../../../shared/addresses.ts";
import type { Field, FieldType } from "../../../shared/fields.ts";
import { originRange } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { constantColumn } from "../../data/column.ts";
import { NumberColumn } from "../../data/number-column.ts";
import type { Value } from "../../data/value.ts";
import { setting } from "../../sdk/settings.ts";
import type { ListedFile } from "./list-files.ts";

/** Where some rows come from. */
export interface RowPlace {
  file: ListedFile;
  /** How many rows the step has read before these, and how many of this file. */
  rowsBefore: number;
  rowsBeforeInFile: number;
}

interface Fact {
  label: string;
  type: FieldType;
  column(place: RowPlace, rows: number): Column;
}

const ofFile = (label: string, type: FieldType, value: (file: ListedFile) => Value): Fact => ({
  label,
  type,
  column: ({ file }, rows) => constantColumn(type, value(file), rows),
});

const counting = (label: string, before: "rowsBefore" | "rowsBeforeInFile"): Fact => ({
  label,
  type: "integer",
  column: (place, rows) => new NumberColumn("integer", originRange(place[before] + 1, rows)),
});

const facts = {
  name: ofFile("File name", "text", ({ path }) => basename(withoutQuery(path))),
  path: ofFile("Full path", "text", ({ path }) => path),
  row: counting("Row number", "rowsBefore"),
  "row-in-file": counting("Row number in its file", "rowsBeforeInFile"),
  folder: ofFile("Folder", "text", ({ path }) => dirname(withoutQuery(path))),
  extension: ofFile("Extension", "text", ({ path }) => extname(withoutQuery(path)).slice(1)),
  size: ofFile("Size in bytes", "integer", ({ size }) => size),
  modified: ofFile("Last modified", "instant", ({ modified }) => Math.floor(modified) * 1000),
  hidden: ofFile("Is hidden", "boolean", ({ path }) => basename(path).startsWith(".")),
  url: ofFile("URL", "text", ({ path }) => (isAddress(path) ? path : pathToFileURL(path).href)),
  "root-url": ofFile("URL of the root", "text", ({ path }) =>
    isAddress(path) ? `${rootOf(path)}/` : pathToFileURL(parse(path).root).href,
  ),
};

export type FileFact = keyof typeof facts;

const labels = Object.fromEntries(Object.entries(facts).map(([key, { label }]) => [key, label]));

/** The setting for fields that say where each row was read. */
export const fileFieldsSetting = setting
  .list(
    "Fields about the file",
    setting.object({ name: setting.newField(), value: setting.choice("Holds", labels as Record<FileFact, string>) }),
    { advanced: true, description: "Adds facts such as its name or size to each row that comes from it." },
  )
  .default([]);

type Chosen = readonly { name: string; value: FileFact }[];

export const factFields = (chosen: Chosen): Field[] =>
  chosen.map(({ name, value }) => ({ name, type: facts[value].type }));

export const factColumns = (chosen: Chosen, place: RowPlace, rows: number): Column[] =>
  chosen.map(({ value }) => facts[value].column(place, rows));
