import { counted } from "../../../../shared/run-words.ts";
import { SettingError } from "../../../base/errors.ts";
import type { ActionResult, PlanContext } from "../../../sdk/step.ts";
import type { Detect } from "../detection/detection.ts";
import { sampleFiles } from "./detect-records.ts";
import type { Child, NestedSettings, Nesting, PathField } from "./nesting.ts";
import { checkChildren, childrenOf } from "./nesting.ts";

const MOST_CHILDREN = 50;
const KEY_NAME = /^(_?id|uuid|guid|key|code|number)$/i;

/** Detects the fields of some rows and of the lists within them. With `proposes`, it also looks for further lists. */
async function detectNested<Settings extends NestedSettings>(
  nesting: Nesting<Settings>,
  given: Settings,
  context: PlanContext,
  proposes: boolean,
) {
  checkChildren(given);
  const children: Child[] = given.children.map((child) => ({ ...child }));
  const doubts: Awaited<ReturnType<Detect<Settings>>>["doubts"] = [];
  const ways: NonNullable<Awaited<ReturnType<Detect<Settings>>>["ways"]> = [];
  const remarks: Awaited<ReturnType<Detect<Settings>>>["remarks"] = [];

  async function sample(settings: Settings, fields: PathField[]) {
    const { unit, declared, read } = nesting.format(
      { ...settings, fields, requirePaths: false, repeats: "first" },
      false,
      false,
    );
    const records = await sampleFiles(settings, { unit, declared, read }, context);
    return { count: records.length, valuesOf: (index: number) => records.flatMap(({ cells }) => cells[index] || []) };
  }

  function propose(path: string, parent?: string): void {
    const word = path
      .replace(/[\w.-]+:/g, "")
      .replace(/[^\p{L}\p{N}]+/gu, "_")
      .replace(/^_|_$/g, "");
    const isTaken = ["main", "rejected", ""].includes(word) || children.some(({ name }) => name === word);
    const name = isTaken ? `${parent ?? "list"}_${word}` : word;
    if (children.length < MOST_CHILDREN) children.push({ name, ...(path !== name && { path }), parent, fields: [] });
  }

  /** Gives the settings of these rows, with their fields. */
  async function level(settings: Settings, parent?: string): Promise<Settings> {
    const isListed = settings.fields.length > 0;
    const detected = proposes || !isListed ? await nesting.detect({ ...settings, fields: [] }, context) : undefined;
    const own = { ...settings, ...detected?.found };
    if (!isListed) {
      doubts.push(...detected!.doubts);
      ways.push(...(detected!.ways ?? []).map((way) => (parent ? { ...way, name: `${parent}.${way.name}` } : way)));
      remarks.push(...detected!.remarks.filter((remark) => !/repeats within a row/.test(JSON.stringify(remark))));
    }
    const direct = () => childrenOf({ ...given, children }, parent).map((index) => children[index]);
    const isInChild = ({ name, path }: PathField) =>
      direct().some((child) => nesting.isInList(path || name, child.path || child.name));
    if (proposes && own.fields.length > 0) {
      const lists = nesting.listsAmong(own.fields, (await sample(own, own.fields)).valuesOf);
      for (const path of lists)
        if (!nesting.leavesRow(path) && !isInChild({ name: path, type: "text" })) propose(path, parent);
    }
    for (const child of direct()) {
      const { valuesOf } = await sample(own, [nesting.listField(child.name, child.path || child.name)]);
      const documents = [nesting.asDocument(valuesOf(0).flatMap((text) => nesting.asLine(text) ?? []))];
      const { fields } = await level({ ...nesting.ofItems(given), fields: child.fields, documents }, child.name);
      if (fields.length === 0 && !children.some((other) => other.parent === child.name)) {
        const message = `No row that was looked at has items in ${child.path || child.name}. Check that path, or list the fields`;
        throw new SettingError(["children", children.indexOf(child), "path"], message);
      }
      Object.assign(child, { fields, detected: child.fields.length === 0 });
    }
    const fields = isListed ? settings.fields : own.fields;
    return { ...own, fields: proposes || !isListed ? fields.filter((field) => !isInChild(field)) : fields };
  }

  async function findKey(settings: Settings): Promise<string[]> {
    const candidates = settings.fields.filter(({ name }) => KEY_NAME.test(name));
    if (candidates.length === 0) return [];
    const { count, valuesOf } = await sample(settings, candidates);
    return candidates
      .filter((_, index) => new Set(valuesOf(index)).size === count)
      .slice(0, 1)
      .map(({ name }) => name);
  }

  const main = await level(given);
  const key = proposes && given.key.length === 0 ? await findKey(main) : given.key;
  return { found: { rows: main.rows, fields: main.fields, children, key } as Partial<Settings>, doubts, remarks, ways };
}

/** Detects whichever fields are not listed: those of the main rows, and those of each child output. */
export const withChildren =
  <Settings extends NestedSettings>(nesting: Nesting<Settings>): Detect<Settings> =>
  (settings, context) =>
    settings.children.length > 0 ? detectNested(nesting, settings, context, false) : nesting.detect(settings, context);

/** Detected children as they are saved. */
export const asListed = (children: Child[] = []) =>
  children.map(({ name, path, parent, fields }) => ({ name, path, parent, fields }));

/** Makes a child output of every list in the rows. */
export async function splitLists<Settings extends NestedSettings>(
  nesting: Nesting<Settings>,
  settings: Settings,
  context: PlanContext,
): Promise<ActionResult> {
  const { found, doubts } = await detectNested(nesting, settings, context, true);
  const { children = [], key = [] } = found;
  if (children.length === 0) return { message: "The rows that were looked at hold no lists" };
  const lists = `${counted(children.length, "list")}: ${children.map(({ name }) => name).join(", ")}`;
  const link =
    key.length > 0 ? `They are linked by ${key.join(", ")}` : "They are linked by row_key, a hash of each row";
  return {
    settings: { ...found, children: asListed(children), keepZeros: true },
    message: [`Found ${lists}`, link, ...doubts.map(({ message }) => message)].join(". "),
  };
}
