import { basename, dirname, parse, resolve } from "node:path";
import type { ImportReport } from "../../../shared/api/migration.ts";
import type { Connection } from "../../../shared/connection.ts";
import type { Conventions, Flow, Note, Parameter } from "../../../shared/flow.ts";
import { variablesIn } from "../../../shared/variables.ts";
import { repositoryRootOf } from "../../sdk/environment/imported.ts";
import { hasVariableUrl, importConnection, preferredSchemaOf, withAttributesOf } from "./connections.ts";
import { harmlessInFlows } from "./harmless-tags.ts";
import { scrubbed } from "../../base/credentials.ts";
import { hideInParameters } from "./hide-passwords.ts";
import { importJob } from "./import-job.ts";
import type { Importing } from "./import-step.ts";
import { importTransformation } from "./import-transformation.ts";
import { positionOf, spread } from "./layout.ts";
import { importLogging, unwrittenLogTables } from "./logging.ts";
import { Passwords } from "../../base/obfuscated-passwords.ts";
import type { Surroundings, Whereabouts } from "./surroundings.ts";
import { noSurroundings, readSurroundings } from "./surroundings.ts";
import { switchedConventions, variableSwitchesIn } from "./switches.ts";
import { notCarriedOver, unreadTags } from "./unread-tags.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { parseXml, readXml } from "../mapping/xml.ts";
import { ownValue } from "../../../shared/names.ts";
import { setAsideUnreached } from "./unreached.ts";

const kettleConventions: Partial<Conventions> = {
  zone: "local",
  emptyTextIsNull: true,
  conversion: "kettle",
  undefinedVariables: "keep",
  nestedVariables: "replace",
  mixedTypes: "convert",
};

export interface ImportedFlow {
  flow: Flow;
  /** Those of the files around it, and its passwords. */
  variables: Record<string, string>;
  report: ImportReport;
}

export interface ImportOptions {
  /** Shared by the files of one project, so that a name stands for one password in all of them. */
  passwords?: Passwords;
  surroundings?(whereabouts: Whereabouts): Surroundings;
  /** The parameters and variables of the run that it is imported for, which may set switches. */
  given?: Record<string, string>;
  leavesToKettle?: Importing["leavesToKettle"];
}

/** By the outermost tag of a file, or of what Spoon and Hop put on the clipboard. */
export const formats = new Map<string, Pick<Importing, "kind" | "dialect">>([
  ["transformation", { kind: "transformation", dialect: "kettle" }],
  ["transformation-steps", { kind: "transformation", dialect: "kettle" }],
  ["pipeline", { kind: "transformation", dialect: "hop" }],
  ["pipeline-transforms", { kind: "transformation", dialect: "hop" }],
  ["job", { kind: "job", dialect: "kettle" }],
  ["job-jobentries", { kind: "job", dialect: "kettle" }],
  ["workflow", { kind: "job", dialect: "hop" }],
  ["workflow-actions", { kind: "job", dialect: "hop" }],
]);

/** Turns `%%NAME%%` into `${NAME}`, and gives all the text under some nodes. */
function unifiedText(nodes: XmlNode[]): string {
  const texts: string[] = [];
  for (const node of nodes) {
    node.forEachText((leaf) => {
      if (leaf.content.includes("%%")) leaf.content = leaf.content.replace(/%%([\w.-]+)%%/g, "${$1}");
      if (leaf.content) texts.push(leaf.content);
    });
  }
  return texts.join("\n");
}

const byName = (nodes: XmlNode[]) => new Map(nodes.map((node) => [node.text("name")?.toLowerCase() ?? "", node]));

/** The connections that are mentioned in `uses`, or all. Old files declare every connection that their author ever made. */
function importConnections(own: XmlNode[], around: Surroundings, uses: string | undefined, importing: Importing) {
  const connections = new Map<string, Connection>();
  const dataSources = byName(around.dataSources);
  for (const [key, node] of byName([...own, ...around.connections])) {
    if (!key || uses?.includes(key) === false) continue;
    const access = node.text("access")?.toUpperCase();
    const source = node
      .text("database")
      ?.replace(/\$\{([^{}]+)\}/g, (_, name: string) => ownValue(importing.known, name) ?? "");
    const dataSource = dataSources.get(source?.toLowerCase() ?? "");
    const definition = access === "JNDI" ? dataSource && withAttributesOf(node, dataSource) : node;
    // What it stands for is set up on the machine. A project connection of the same name takes its place.
    if (!definition || access === "ODBC") continue;
    unifiedText([definition]);
    if (hasVariableUrl(definition)) continue;
    const connection = importConnection(definition, importing.passwords, importing.known, (reason) =>
      importing.report.differences.push({ step: "", type: "", reason }),
    );
    if (typeof connection === "string") importing.unusableConnections.set(key, connection);
    else connections.set(node.text("name")!, connection);
    const schema = preferredSchemaOf(node);
    if (schema && typeof connection !== "string" && connection.schema !== schema)
      importing.preferredSchemas.set(key, schema);
  }
  return Object.fromEntries(connections);
}

function importParameters(root: XmlNode): Record<string, Parameter> {
  const nodes = root.all("info/parameters/parameter", "parameters/parameter").filter((node) => node.text("name"));
  return Object.fromEntries(
    nodes.map((node) => [
      node.text("name"),
      { default: node.text("default_value") ?? "", description: node.text("description") },
    ]),
  );
}

const importNote = (node: XmlNode): Note => ({ text: scrubbed(node.text("note") ?? ""), position: positionOf(node) });

export const directoryOf = (root: XmlNode) =>
  root.text("info/directory", "directory")?.trim().replace(/^\/$/, "") || undefined;

function whereaboutsOf(root: XmlNode, file: string, dialect: Importing["dialect"]): Whereabouts {
  const shared = root.text("info/shared_objects_file", "shared_objects_file");
  const sharedFile =
    shared && resolve(dirname(file), shared.replace(/^\$\{Internal\.[\w.]+\}/, ".").replaceAll("\\", "/"));
  return { folder: dirname(file), dialect, sharedFile, repository: repositoryRootOf(file, directoryOf(root)) };
}

/** Reports what a file says, besides its steps and connections, that was not carried over. */
function reportUnread(root: XmlNode, report: ImportReport): void {
  root.ignore("connection", "step", "steps", "transform", "transforms", "entry", "entries", "actions");
  for (const tag of unreadTags(root, harmlessInFlows))
    report.unsupported.push({ step: "", type: "", reason: notCarriedOver(tag) });
  for (const table of unwrittenLogTables(root))
    report.differences.push({ step: "", type: "", reason: `The ${table} log table is not written` });
}

function formatOf(root: XmlNode, file: string) {
  const format = formats.get(root.name);
  if (format) return format;
  if (root.name === "repository")
    throw new Error(`${basename(file)} is the export of a whole repository. Convert it with Import, or samovar import`);
  throw new Error(`${basename(file)} is not a Kettle or Hop transformation or job: it starts with <${root.name}>`);
}

/** Imports a transformation or job as if it stood at `file`. It runs nothing and connects nowhere. */
export async function importRoot(root: XmlNode, file: string, options: ImportOptions = {}): Promise<ImportedFlow> {
  const { passwords = new Passwords(), surroundings = readSurroundings } = options;
  const { kind, dialect } = formatOf(root, file);
  const declared = root.all("connection");
  const text = unifiedText(root.children.filter(({ name }) => name !== "connection"));
  const around = surroundings(whereaboutsOf(root, file, dialect));
  const parameters = importParameters(root);
  const defaults = Object.fromEntries(Object.entries(parameters).map(([name, parameter]) => [name, parameter.default]));
  const known = { ...around.variables, ...defaults };
  const ofParameters = variableSwitchesIn({ ...defaults, ...options.given }, dialect);
  const switches = { all: { ...around.switches, ...ofParameters }, ofParameters };
  for (const name of [...Object.keys(known), ...variablesIn(text + unifiedText(declared))]) passwords.taken.add(name);

  const report: ImportReport = { unsupported: [], differences: [] };
  for (const reason of around.faults) report.differences.push({ step: "", type: "", reason });
  const importing: Importing = {
    kind,
    dialect,
    passwords,
    report,
    known,
    switches,
    candidates: around.candidates,
    unusableConnections: new Map(),
    fileConnections: {},
    preferredSchemas: new Map(),
    connections: [...byName([...declared, ...around.connections]).values()].filter((node) => node.text("name")),
    schemas: around.schemas,
    leavesToKettle: options.leavesToKettle,
  };
  const choosesByVariable = root
    .all("step/connection", "transform/connection", "entries/entry/connection", "actions/action/connection")
    .some(({ content }) => content.includes("${"));
  const connections = importConnections(
    declared,
    around,
    choosesByVariable ? undefined : text.toLowerCase(),
    importing,
  );
  const { steps, hops, layout, ...ofJob } = await (kind === "job" ? importJob : importTransformation)(root, importing);
  const followsFile = root.flag(["info/name_sync_with_filename", "name_sync_with_filename"]);
  const flow: Flow = {
    kind,
    name: (!followsFile && root.text("info/name", "name")) || parse(file).name,
    description: root.text("info/description", "description"),
    parameters,
    conventions: { ...kettleConventions, ...switchedConventions(switches.all) },
    connections: { ...importing.fileConnections, ...connections },
    logging: importLogging(root),
    steps,
    hops,
    ...ofJob,
    ...spread({ layout, notes: root.all("notepads/notepad").map(importNote) }),
  };
  await setAsideUnreached(flow, report);
  hideInParameters(flow, passwords);
  const written = JSON.stringify(flow);
  const own = Object.entries(passwords.variables).filter(([name]) => written.includes(`{${name}}`));
  const names = own.length > 0 ? own.map(([name]) => name) : undefined;
  flow.imported = { from: basename(file), directory: directoryOf(root), passwords: names };
  reportUnread(root, report);
  return { flow, variables: { ...around.variables, ...Object.fromEntries(own) }, report };
}

export const importFlow = async (bytes: Buffer, file: string, options?: ImportOptions) =>
  importRoot(readXml(bytes, basename(file)), file, options);

/** Steps or entries that were copied in Spoon or Hop. */
export async function importCopied(text: string): Promise<Flow> {
  const root = parseXml(text, "The clipboard");
  return (await importRoot(root, "The clipboard", { surroundings: noSurroundings })).flow;
}
