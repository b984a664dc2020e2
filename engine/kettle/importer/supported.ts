import type { FlowKind } from "../../../shared/flow.ts";
import { registries } from "../../sdk/catalog.ts";
import { mappings } from "./import-step.ts";
import type { MappingContext, StepMapping } from "../mapping/mapping.ts";
import { XmlNode } from "../mapping/xml.ts";

const MARK = "<!-- The rest of this page is written by: node scripts/reference.mjs -->";

const ignore = () => {};

/** A step in which every tag is filled in once, and every option is off. */
class FilledIn extends XmlNode {
  override content = "1";

  override all(path?: string): XmlNode[] {
    // Left out are lists that would never end, and values for which "1" makes no sense.
    return path === undefined || /^argument\d|conditions|remove|type$/.test(path) ? [] : [new FilledIn(path)];
  }
}

function usualType(mapping: StepMapping): string {
  const neighbours = { previous: ["One", "Other"], next: [], routesErrors: false, upstream: () => [] };
  const context: MappingContext = {
    ...neighbours,
    name: "",
    dialect: "kettle",
    schemas: new Map([["1", []]]),
    unsupported: ignore,
    differs: ignore,
    password: () => "",
    connection: (name) => name,
  };
  const { type, before = [] } = mapping(new FilledIn("step"), context);
  return before.at(0)?.type ?? type;
}

async function tableOf(kind: FlowKind, title: string): Promise<string> {
  const ids = new Map<string, string[]>();
  for (const [id, mapping] of Object.entries(mappings[kind])) {
    const definition = await registries[kind].get(usualType(mapping))?.load();
    if (definition) ids.set(definition.label, [...(ids.get(definition.label) ?? []), `\`${id}\``]);
  }
  const rows = [...ids.keys()].sort().map((label) => `| ${ids.get(label)!.sort().join(", ")} | ${label} |`);
  return [
    `### ${title}`,
    "",
    "<!-- prettier-ignore -->",
    "| Type in Kettle or Hop | Becomes |",
    "| --- | --- |",
    ...rows,
  ].join("\n");
}

/** The text of docs/kettle.md with its tables of steps and entries as the mappings now stand. */
export async function withSupportedTables(page: string): Promise<string> {
  const tables = [await tableOf("transformation", "Steps"), await tableOf("job", "Job entries")];
  return `${[page.split(MARK)[0] + MARK, ...tables].join("\n\n")}\n`;
}
