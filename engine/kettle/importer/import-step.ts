import type { Connection } from "../../../shared/connection.ts";
import { fillVariables } from "../../../shared/variables.ts";
import type { FlowKind, Step } from "../../../shared/flow.ts";
import type { ImportReport } from "../../../shared/api/migration.ts";
import { qualified } from "../../connectors/databases/drivers/sql-text.ts";
import { messageOf } from "../../base/errors.ts";
import { registries } from "../../sdk/catalog.ts";
import { describeSettings, parseSettings } from "../../sdk/parse-settings.ts";
import { stepRegistry } from "../../sdk/registry.ts";
import { tidySettings } from "../../sdk/tidy-settings.ts";
import { scrubbed } from "../../base/credentials.ts";
import { hideInSettings, originalSettings } from "./hide-passwords.ts";
import type { MappedStep, MappingContext, Mappings } from "../mapping/mapping.ts";
import type { Passwords } from "../../base/obfuscated-passwords.ts";
import { leftToKettle } from "./leave-to-kettle.ts";
import { copiesOf } from "./running.ts";
import type { Surroundings } from "./surroundings.ts";
import { blockingSwitches, doubtfulSwitches, followSwitches, switchesSetBy } from "./switches.ts";
import { notCarriedOver, unreadInStep } from "./unread-tags.ts";
import { maskDifferences } from "./mask-differences.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { claimedTypes } from "../mapping/claimed-types.ts";

export interface Importing {
  kind: FlowKind;
  dialect: MappingContext["dialect"];
  passwords: Passwords;
  report: ImportReport;
  /** The values that are known before a run: the surroundings' variables and the parameters' defaults. */
  known: Record<string, string | undefined>;
  /** The switches in force, and those of them that parameters set. */
  switches: Record<"all" | "ofParameters", Surroundings["switches"]>;
  candidates: Surroundings["candidates"];
  /** By name in small letters, why a connection of the file cannot be used. */
  unusableConnections: Map<string, string>;
  /** By name in small letters, a connection's schema for tables that name none, where it cannot apply that itself. */
  preferredSchemas: Map<string, string>;
  /** Every connection of the file and its surroundings. */
  connections: XmlNode[];
  schemas: MappingContext["schemas"];
  /** The connections that steps have asked for, to reach their files. */
  fileConnections: Record<string, Connection>;
  /** Says that a step is to run in Kettle, whether or not it could be carried over. */
  leavesToKettle?(name: string, node: XmlNode): boolean;
}

/** The mappings by the type ids of Kettle and Hop. */
export const mappings: Record<FlowKind, Mappings> = {
  transformation: Object.assign(
    {},
    ...Object.values(
      import.meta.glob<Mappings>(["../steps/*.ts", "!**/*.test.ts"], { import: "default", eager: true }),
    ),
  ),
  job: Object.assign(
    {},
    ...Object.values(
      import.meta.glob<Mappings>(["../entries/*.ts", "!**/*.test.ts"], { import: "default", eager: true }),
    ),
  ),
};

const inAnyCase = (byId: Mappings) => new Map(Object.entries(byId).map(([id, mapping]) => [id.toLowerCase(), mapping]));
const lookUp = { transformation: inAnyCase(mappings.transformation), job: inAnyCase(mappings.job) };

/** Ids that old versions gave to types which have another now. */
const renamed = new Map([
  ["flatterner", "flattener"],
  ["splitfieldtorows", "splitfieldtorows3"],
]);

/** Some versions write all of a type's ids, as in `SplitFieldToRows,SplitFieldToRows3`. */
function mappingOf(kind: FlowKind, type: string) {
  for (const written of type.toLowerCase().split(",")) {
    const claimed = claimedTypes[kind].get(written.trim());
    const id = renamed.get(written.trim()) ?? written.trim();
    const mapping = claimed ?? lookUp[kind].get(id);
    if (mapping) return { id, mapping, isPlugin: claimed !== undefined };
  }
  return undefined;
}

/** The step as its mapping gives it. Whatever the mapping did not read is reported. */
function mappedStep(node: XmlNode, type: string, kind: FlowKind, context: MappingContext): MappedStep | undefined {
  const found = mappingOf(kind, type);
  if (!found) return undefined;
  const mapped = found.mapping(node, context);
  for (const tag of unreadInStep(node, found.id)) {
    // A plugin knows its own type, and the list of harmless tags does not.
    if (found.isPlugin) context.differs(`Its plugin does not read the option ${tag}`);
    else context.unsupported(notCarriedOver(tag));
  }
  return mapped;
}

type Neighbours = Pick<MappingContext, "previous" | "next" | "upstream" | "routesErrors" | "heading">;

function applyConnection(settings: Step["settings"], context: MappingContext, importing: Importing): void {
  const { connection, table, tables, tablePer } = settings;
  if (typeof connection !== "string") return;
  const unusable = importing.unusableConnections.get(connection.toLowerCase());
  if (unusable) context.unsupported(`Its connection cannot be used: ${unusable}`);
  const schema = importing.preferredSchemas.get(connection.toLowerCase());
  if (!schema) return;
  const placed = (name: unknown) => (typeof name === "string" && !name.includes(".") ? qualified(schema, name) : name);
  if (table) settings.table = placed(table);
  if (Array.isArray(tables)) settings.tables = tables.map(placed);
  if (tablePer === "value") settings.tableSchema ||= schema;
}

/** Steps that have the same keys share a connection, though each has a variable of its own for the password. */
function addConnection(wanted: string, given: Connection, { fileConnections, passwords }: Importing): string {
  const connection = JSON.parse(JSON.stringify(given)) as Connection;
  const filled = (each: Connection) => fillVariables(JSON.stringify(each), (name) => passwords.variables[name]);
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${wanted} ${count}`;
    if (filled((fileConnections[name] ??= connection)) === filled(connection)) return name;
  }
}

async function takesNoRows(type: string, given: Step["settings"]): Promise<boolean> {
  const { inputs, settings } = await stepRegistry.get(type)!.load();
  if (typeof inputs !== "function") return inputs?.length === 0;
  const parsed = parseSettings(settings, given);
  return !parsed.errors && inputs(parsed.settings).length === 0;
}

async function tidied({ type, settings }: MappedStep, kind: FlowKind, context: MappingContext) {
  const schema = describeSettings((await registries[kind].get(type)!.load()).settings);
  return { type, settings: hideInSettings(schema, tidySettings(schema, settings), context) };
}

/** Maps one step or entry. One that cannot be carried over whole is left to Kettle, or else becomes a placeholder. */
export async function importStep(
  node: XmlNode,
  name: string,
  neighbours: Neighbours,
  importing: Importing,
): Promise<MappedStep & Pick<Step, "copies">> {
  const { kind, dialect, passwords, report } = importing;
  const type = node.text("type")?.trim() ?? "";
  const reasons = new Set<string>();
  const context: MappingContext = {
    ...neighbours,
    name,
    dialect,
    schemas: importing.schemas,
    unsupported: (reason) => void reasons.add(scrubbed(reason)),
    differs: (reason) => void report.differences.push({ step: name, type, reason: scrubbed(reason) }),
    password: (text) => passwords.reference(name, text),
    connection: (wanted, connection) => addConnection(wanted, connection, importing),
  };
  const untouched = node.copy();
  const earlierDifferences = report.differences.length;
  const copies = kind === "transformation" ? copiesOf(node, context, importing.known) : undefined;
  if (importing.leavesToKettle?.(name, node)) reasons.add("It was imported as a placeholder");
  let mapped: MappedStep | undefined;
  try {
    mapped = mappedStep(node, type, kind, context);
  } catch (error) {
    context.unsupported(messageOf(error));
  }
  for (const reason of mapped ? maskDifferences(untouched, type) : []) context.differs(reason);
  const passedOn = switchesSetBy(untouched, importing.switches.ofParameters);
  const blocking = [
    ...blockingSwitches(untouched, importing.switches.all),
    ...doubtfulSwitches(untouched, importing.candidates),
  ];
  for (const reason of [...blocking, ...passedOn]) context.unsupported(reason);
  if (mapped) followSwitches(mapped, untouched, importing.switches.all);
  const parts = mapped ? [...(mapped.before ?? []), mapped] : [];
  for (const { settings } of parts) applyConnection(settings, context, importing);
  if (mapped && registries[kind].get(mapped.type) && reasons.size === 0) {
    const before = await Promise.all(parts.map((part) => tidied(part, kind, context)));
    const [first] = before;
    const isSource =
      kind === "transformation" && context.previous.length > 0 && (await takesNoRows(first.type, first.settings));
    return { ...mapped, ...before.pop(), before, copies, ...(isSource && { unread: context.previous }) };
  }
  if (reasons.size === 0) reasons.add(`Samovar has no ${kind === "job" ? "entry" : "step"} like it`);
  const { connections } = importing;
  const leaving = { isEntry: kind === "job", reasons: [...reasons], connections, passwords };
  const inKettle = passedOn.length > 0 ? undefined : leftToKettle(untouched, context, leaving);
  for (const reason of reasons)
    report.unsupported.push({ step: name, type, reason, ...(inKettle && { runsInKettle: true }) });
  if (inKettle) {
    report.differences.length = earlierDifferences;
    return inKettle;
  }
  const settings = { originalType: type, reasons: [...reasons], original: originalSettings(node) || undefined };
  return { type: "placeholder", settings };
}
