import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { LogLevel, RunInputs } from "../../../shared/run.ts";
import { MOST_ARGUMENTS } from "../../sdk/environment/environment.ts";
import { logLevelOf } from "../mapping/log-level.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { readXml } from "../mapping/xml.ts";

/** What an action can give, by the tags of its outputs. Any other tag is the older name for the monitored rows. */
const outputKinds = {
  "kettle-execution-status": "status",
  "kettle-execution-log": "log",
  "transformation-output-rows": "successRows",
  "transformation-output-rows-count": "successCount",
  "transformation-output-error-rows": "errorRows",
  "transformation-output-error-rows-count": "errorCount",
} as const;

type OutputKind = (typeof outputKinds)[keyof typeof outputKinds];

interface ActionRun extends Pick<RunInputs, "parameters" | "variables" | "arguments"> {
  flow: { file: string } | { directory: string; name: string; kind: "transformation" | "job" };
  monitor?: string;
  logLevel?: LogLevel;
}

export interface Action {
  outputs: { name: string; kind: OutputKind }[];
  /** `values` has the sequence's inputs and the outputs of earlier actions, by names in small letters. Throws if one is missing. */
  prepare(values: ReadonlyMap<string, unknown>): ActionRun;
}

const textOf = (node: XmlNode | undefined, path: string) => node?.text(path)?.trim();

/** The name that an action's input, output or resource has in the sequence. */
const mappedName = (node: XmlNode) => node.attributes.mapping || node.spelling;

function definitionsIn(actions: XmlNode): XmlNode[] {
  if (actions.attributes["loop-on"] || actions.child("condition"))
    throw new Error("Loops and conditions are not supported");
  return actions.children.flatMap((node) =>
    node.name === "actions" ? definitionsIn(node) : node.name === "action-definition" ? [node] : [],
  );
}

function resourceOf(action: XmlNode, root: XmlNode, file: string): string | undefined {
  const tags = ["transformation-file", "job-file"];
  const listed = action.child(...tags.map((tag) => `action-resources/${tag}`));
  // The oldest sequences list no resources on their actions.
  const resource = root.child(...(listed ? [mappedName(listed)] : tags).map((name) => `resources/${name}`));
  if (!listed && !resource) return undefined;
  const location = textOf(resource, "solution-file/location") ?? textOf(resource, "file/location");
  if (!location) throw new Error(`The resource ${mappedName(listed ?? resource!)} names no file`);
  return resolve(dirname(file), location.replaceAll("\\", "/"));
}

function readAction(action: XmlNode, root: XmlNode, file: string): Action {
  const definition = action.child("component-definition");
  const inputs = action.child("action-inputs")?.children ?? [];
  const outputs = (action.child("action-outputs")?.children ?? []).map((node) => ({
    name: mappedName(node),
    kind: Object.hasOwn(outputKinds, node.name)
      ? outputKinds[node.name as keyof typeof outputKinds]
      : ("successRows" as const),
  }));

  function prepare(values: ReadonlyMap<string, unknown>): ActionRun {
    const declared = (name: string) => inputs.find((node) => node.name === name.toLowerCase());
    /** An input of the action or, failing that, a constant of its definition, where `{name}` stands for an input. */
    function input(name: string): string | undefined {
      const node = declared(name);
      if (!node)
        return textOf(definition, name)?.replace(/(?<!\$)\{([\w.-]+)\}/g, (whole, inner: string) =>
          declared(inner) ? input(inner)! : whole,
        );
      const value = values.get(mappedName(node).toLowerCase());
      if (typeof value === "string" || typeof value === "number") return String(value);
      if (value !== undefined) throw new Error(`The input ${mappedName(node)} is a list, where text is needed`);
      throw new Error(`The input ${mappedName(node)} has no value. Give it one with --param`);
    }
    const assigned = (tag: string) =>
      (definition?.all(tag) ?? []).map((node): [string, string] => {
        const [name, mapping] = [textOf(node, "name"), textOf(node, "mapping")];
        if (!name || !mapping) throw new Error(`A ${tag} needs a name and a mapping`);
        const value = input(mapping);
        if (value === undefined)
          throw new Error(`The ${tag} ${name} is mapped to ${mapping}, which is not among the action-inputs`);
        return [name, value];
      });
    const [parameters, variables, numbered] = ["set-parameter", "set-variable", "set-argument"].map(assigned);
    const given: (string | undefined)[] = [];
    for (const [name, value] of numbered) {
      if (!/^[1-9]\d*$/.test(name) || Number(name) > MOST_ARGUMENTS)
        throw new Error(`The name of a set-argument is a number from 1 to ${MOST_ARGUMENTS}, not "${name}"`);
      given[Number(name) - 1] = value;
    }
    const mapsNothing = parameters.length + variables.length + numbered.length === 0;

    const directory = input("directory");
    const kind = input("transformation") === undefined ? "job" : "transformation";
    const name = input(kind);
    const resource = directory !== undefined && name ? undefined : resourceOf(action, root, file);
    const flow =
      directory !== undefined && name ? ({ directory, name, kind } as const) : resource && { file: resource };
    if (!flow)
      throw new Error("An action needs a transformation-file or job-file, or a directory with a transformation or job");
    const level = input("kettle-logging-level");
    return {
      flow,
      parameters: Object.fromEntries(parameters),
      variables: Object.fromEntries(variables),
      // With nothing mapped, the inputs are the arguments, in their order.
      arguments: Array.from(
        mapsNothing ? inputs.slice(0, MOST_ARGUMENTS).map((node) => input(node.name)) : given,
        (value) => value ?? "",
      ),
      monitor: input("monitor-step") ?? input("importstep"),
      logLevel: level ? logLevelOf(level) : undefined,
    };
  }
  return { outputs, prepare };
}

/** Reads a Pentaho action sequence. It runs nothing, and throws if the file has any other component than KettleComponent. */
export function readActionSequence(file: string) {
  const root = readXml(readFileSync(file), basename(file));
  if (root.name !== "action-sequence") throw new Error(`It is not an action sequence: it starts with <${root.name}>`);
  const definitions = root.all("actions").flatMap(definitionsIn);
  const components = definitions.map(
    (action) => textOf(action, "component-name") ?? "an action with no component-name",
  );
  const others = new Set(components.filter((name) => name.split(".").at(-1) !== "KettleComponent"));
  if (others.size > 0) throw new Error(`Only KettleComponent actions can be run, not ${[...others].join(", ")}`);
  if (definitions.length === 0) throw new Error("It has no actions");
  const inputs = (root.child("inputs")?.children ?? []).map((node) => {
    const preset = node.child("default-value");
    const names = [node.name, ...node.all("sources/request").map(({ content }) => content.trim().toLowerCase())];
    return { name: node.name, names, default: preset?.children.length ? preset.children : preset?.content.trim() };
  });
  return { inputs, actions: definitions.map((action) => readAction(action, root, file)) };
}
