// What the steps that give lists to child outputs have in common, whatever their format.
import type { z } from "zod";
import { MAIN, REJECTED } from "../../../../shared/flow.ts";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import type { Detect } from "../detection/detection.ts";
import type { DocumentFormat } from "./documents.ts";
import type { RecordField, SourceSettings, ValueSettings } from "./settings.ts";

export type PathField = RecordField & { path?: string };

export interface Child {
  name: string;
  path?: string;
  parent?: string;
  fields: PathField[];
  /** Nobody listed the fields. */
  detected?: boolean;
}

export interface NestedSettings extends SourceSettings, ValueSettings {
  rows?: string;
  fields: PathField[];
  children: Child[];
  key: string[];
  missingLists?: "fail" | "empty";
}

/** How a format's lists are found and read. */
export interface Nesting<Settings extends NestedSettings> {
  detect: Detect<Settings>;
  /** The format can write an empty list, so a row without one may just be incomplete. */
  hasEmptyLists?: boolean;
  format(settings: Settings, detected: boolean, rowsDetected: boolean): DocumentFormat;
  /** A field, with what the format knows of its values. */
  asRead(this: void, field: Settings["fields"][number]): Settings["fields"][number];
  /** The field that holds all of a list, as text. */
  listField(name: string, path: string): Settings["fields"][number];
  /** That text on one line. Undefined if it is no list. */
  asLine(text: string): string | undefined;
  /** A document of such lines, and the settings that find their items in it. */
  asDocument(lines: string[]): string;
  ofItems(settings: Settings): Settings;
  /** Whether a field's path starts outside its row, and whether it lies in a list. */
  leavesRow(path: string): boolean;
  isInList(path: string, list: string): boolean;
  /** The paths of the lists among detected fields. `valuesOf` gives a field's values in a sample. */
  listsAmong(fields: PathField[], valuesOf: (index: number) => string[]): string[];
}

export const childSettings = <Field extends z.ZodObject>(field: Field) => ({
  children: setting
    .list(
      "Child outputs",
      setting.object({
        name: setting
          .text("Output", { verbatim: true, description: "The name by which a hop takes these rows." })
          .min(1),
        path: setting
          .text("List", { placeholder: "Same name", description: "Its path from the parent's row." })
          .optional(),
        parent: setting.text("Within", { placeholder: "main", verbatim: true }).optional(),
        fields: setting.list("Fields", field, { advanced: true, placeholder: "Detected at each run" }).default([]),
      }),
      { description: "Each gives a row for every item of a list within a row, with the key of that row." },
    )
    .default([]),
  key: setting
    .list("Key of a row", setting.text("Field", { ownFieldIn: "fields" }).min(1), {
      advanced: true,
      placeholder: "A hash of its values, as row_key",
      description:
        "The fields that tell the main rows apart. Child outputs get them, with `parent_` before their names.",
    })
    .default([]),
  missingLists: setting
    .choice(
      "A row that lacks a list",
      { fail: "Fails", empty: "Has no children" },
      {
        advanced: true,
        placeholder: "Fails if children would be lost",
        description:
          "By default it fails only in JSON, and only where a Delete replaces its children, which would all be lost.",
      },
    )
    .optional(),
});

/** What a field of the key is called in a child output. */
export const linkName = (name: string) => `parent_${name}`;

export const childOutputs = ({ children }: { children: { name: string }[] }) =>
  [...new Set([MAIN, ...children.map(({ name }) => name)])].map((name) => ({ name }));

export function checkChildren({ children }: Pick<NestedSettings, "children">): void {
  for (const [index, { name, parent }] of children.entries()) {
    const earlier = children.slice(0, index).map((child) => child.name);
    if ([MAIN, REJECTED, "__proto__", ...earlier].includes(name))
      throw new SettingError(["children", index, "name"], `The name "${name}" is taken by another output`);
    if (parent && parent !== MAIN && !earlier.includes(parent))
      throw new SettingError(["children", index, "parent"], `No child output above this one is called "${parent}"`);
  }
}

/** The positions of the children of a child, or of the main rows. */
export const childrenOf = ({ children }: NestedSettings, parent?: string) =>
  [...children.keys()].filter((index) => (children[index].parent || MAIN) === (parent ?? MAIN));

/** The outputs whose rows hold those of an output, up to the main one. */
export function outputsAbove(settings: NestedSettings, output: string): string[] {
  const child = settings.children.find(({ name }) => name === output);
  if (!child) return [];
  const parent = child.parent || MAIN;
  return [parent, ...outputsAbove(settings, parent)];
}

export const listFields = <Settings extends NestedSettings>(
  nesting: Nesting<Settings>,
  settings: Settings,
  parent?: string,
) =>
  childrenOf(settings, parent).map((index) => {
    const { name, path } = settings.children[index];
    return nesting.listField(name, path || name);
  });
