import { z } from "zod";
import type { ConversionRules, PresetName } from "../../../shared/conversion-rules.ts";
import { conversionRules, presetLabels } from "../../../shared/conversion-rules.ts";
import type { Flow, FlowKind, Step } from "../../../shared/flow.ts";
import { settleGroups } from "../../../shared/groups.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { formatYaml, parseYaml, readStoredYaml, refusePasswords } from "./yaml.ts";
import { flowFormat, oldestVersionOf } from "../formats/flow-format.ts";
import type { YamlFile } from "./yaml.ts";

const name = z.string().min(1);
const count = z.int().min(0);
const pair = z.tuple([z.number(), z.number()]);
const free = z.record(z.string(), z.unknown());

/** The keys of a step or entry that are not its settings, in the order that they are written. */
const commonKeys = {
  name,
  type: name,
  description: z.string().optional(),
  disabled: z.boolean().optional(),
  checkpoint: z.boolean().optional(),
  parallel: z.boolean().optional(),
  copies: z.int().min(1).max(256).optional(),
  roundRobin: z.boolean().optional(),
  waitFor: z.array(name).optional(),
  onError: z.enum(["stop", "set-aside"]).optional(),
  errorLimit: z
    .strictObject({ rows: count, percent: z.number().min(0).max(100), afterRows: count })
    .partial()
    .optional(),
  errorFields: z
    .strictObject({
      count: z.string(),
      description: z.string(),
      field: z.string(),
      code: z.string(),
      source: z.string(),
      line: z.string(),
      cell: z.string(),
    })
    .partial()
    .optional(),
  retry: z
    .strictObject({
      attempts: count,
      delaySeconds: z.number().min(0),
      backOff: z.number().min(1),
      afterCommit: z.boolean(),
    })
    .partial()
    .optional(),
  timeoutSeconds: z.number().positive().optional(),
  onNo: z.enum(["fail", "end-branch"]).optional(),
};

export const reservedSettings = Object.keys(commonKeys);

const ruleSchemas = Object.fromEntries(
  Object.entries(conversionRules).map(([rule, { labels }]) => [rule, z.enum(Object.keys(labels))]),
) as { [Rule in keyof ConversionRules]: z.ZodEnum<{ [Choice in ConversionRules[Rule]]: Choice }> };

export const flowFileSchema = z.strictObject({
  samovar: z.int().min(1),
  name: name.optional(),
  description: z.string().optional(),
  resumable: z.boolean().optional(),
  parameters: z
    .record(
      z.string(),
      z.strictObject({ default: z.string(), description: z.string(), anyText: z.boolean() }).partial(),
    )
    .optional(),
  conventions: z
    .strictObject({
      zone: name,
      emptyTextIsNull: z.boolean(),
      conversion: z.enum(Object.keys(presetLabels) as PresetName[]),
      undefinedVariables: z.enum(["error", "keep"]),
      nestedVariables: z.enum(["keep", "replace"]),
      mixedTypes: z.enum(["error", "convert"]),
      ...ruleSchemas,
    })
    .partial()
    .optional(),
  imported: z
    .strictObject({
      from: name,
      folder: name.optional(),
      directory: name.optional(),
      passwords: z.array(name).optional(),
      digest: name.optional(),
    })
    .optional(),
  connections: z.record(z.string(), free).optional(),
  logging: free.optional(),
  checkpoints: free.optional(),
  steps: z.array(z.looseObject(commonKeys)).optional(),
  entries: z.array(z.looseObject(commonKeys)).optional(),
  hops: z
    .array(
      z.strictObject({
        from: name,
        output: name.optional(),
        to: name,
        input: name.optional(),
        disabled: z.boolean().optional(),
      }),
    )
    .optional(),
  groups: z
    .array(
      z.strictObject({
        name,
        collapsed: z.boolean().optional(),
        disabled: z.boolean().optional(),
        steps: z.array(name),
      }),
    )
    .optional(),
  notes: z.array(z.strictObject({ text: z.string(), position: pair, size: pair.optional() })).optional(),
  layout: z.record(z.string(), pair).optional(),
});

function toStep(written: Record<string, unknown>): Step {
  const entries = Object.entries(written);
  const settings = Object.fromEntries(entries.filter(([key]) => !Object.hasOwn(commonKeys, key)));
  const common = Object.fromEntries(entries.filter(([key]) => Object.hasOwn(commonKeys, key)));
  return { ...(common as Omit<Step, "settings">), settings };
}

export interface ParsedFlow {
  flow: Flow;
  /** The line of a step, or of one of its settings. */
  lineOf(step: string, setting?: SettingPath): number;
}

const listKeys = { transformation: "steps", job: "entries" };

function checkGroups({ kind, groups = [] }: Flow, file: YamlFile, names: Set<string>): void {
  const holders = new Map<string, string>();
  groups.forEach((group, index) => {
    if (groups.findIndex((other) => other.name === group.name) < index)
      file.refuse(["groups", index, "name"], `Two groups are called "${group.name}"`);
    group.steps.forEach((step, at) => {
      const place = ["groups", index, "steps", at];
      if (!names.has(step)) file.refuse(place, `The group has "${step}", which is not among the ${listKeys[kind]}`);
      if (holders.has(step)) file.refuse(place, `"${step}" is in the group "${holders.get(step)}" already`);
      holders.set(step, group.name);
    });
  });
}

function toFlow(written: z.output<typeof flowFileSchema>, file: YamlFile, fileName: string): Flow {
  const { samovar: _, steps, entries, connections, ...rest } = written;
  refusePasswords(connections, file.refuse);
  const kind: FlowKind = entries || /\.job\.ya?ml$/i.test(fileName) ? "job" : "transformation";
  const listKey = listKeys[kind];
  if (kind === "job" && steps) file.refuse(["steps"], "A job has entries, not steps");
  if (kind === "job" && rest.resumable)
    file.refuse(["resumable"], "A job resumes from its checkpoints. Set this on its transformation");
  const flow: Flow = {
    kind,
    name: fileName.replace(/(\.transform|\.job)?\.ya?ml$/i, ""),
    parameters: {},
    hops: [],
    notes: [],
    layout: {},
    ...rest,
    ...(connections && { connections: connections as unknown as Flow["connections"] }),
    steps: (entries ?? steps ?? []).map(toStep),
  };
  const names = new Set<string>();
  flow.steps.forEach((step, index) => {
    if (names.has(step.name)) file.refuse([listKey, index, "name"], `Two ${listKey} are called "${step.name}"`);
    names.add(step.name);
  });
  flow.hops.forEach((hop, index) => {
    for (const end of ["from", "to"] as const) {
      if (!names.has(hop[end]))
        file.refuse(["hops", index, end], `The hop goes ${end} "${hop[end]}", which is not among the ${listKey}`);
    }
  });
  checkGroups(flow, file, names);
  settleGroups(flow);
  return flow;
}

/** Reads a flow's structure. Settings are checked when it is planned, so a half-made flow still opens. */
export function parseFlow(text: string, fileName: string): ParsedFlow {
  const file = parseYaml(text, fileName);
  const flow = readStoredYaml(file, flowFileSchema, flowFormat, (written) => toFlow(written, file, fileName));
  const indexOf = (step: string) => flow.steps.findIndex((each) => each.name === step);
  return { flow, lineOf: (step, setting = []) => file.lineOf([listKeys[flow.kind], indexOf(step), ...setting]) };
}

const isIdle = (value: unknown) =>
  value === undefined || value === false || (typeof value === "object" && Object.keys(value ?? {}).length === 0);

/** The given keys in their order, less those that say nothing. */
function inOrder(value: object, keys: string[]): Record<string, unknown> {
  const all: Record<string, unknown> = { ...value };
  return Object.fromEntries(keys.filter((key) => !isIdle(all[key])).map((key) => [key, all[key]]));
}

/** Settings are written as they are given: see `tidySettings`. */
export function formatFlow(flow: Flow): string {
  refusePasswords(flow.connections);
  const first = reservedSettings.slice(0, 6);
  const last = reservedSettings.slice(6);
  const steps = flow.steps.map((step) => ({
    ...inOrder({ ...step, disabled: step.disabled === true }, first),
    ...step.settings,
    ...inOrder(
      { ...step, copies: step.copies !== 1 && step.copies, onError: step.onError !== "stop" && step.onError },
      last,
    ),
  }));
  const placed = flow.steps.filter((step) => Object.hasOwn(flow.layout, step.name));
  const file = {
    ...flow,
    samovar: oldestVersionOf(flow),
    steps: flow.kind === "job" ? undefined : steps,
    entries: flow.kind === "job" ? steps : undefined,
    hops: flow.hops.map((hop) => inOrder(hop, ["from", "output", "to", "input", "disabled"])),
    groups: flow.groups?.map((group) => inOrder(group, ["name", "collapsed", "disabled", "steps"])),
    layout: Object.fromEntries(placed.map((step) => [step.name, flow.layout[step.name].map(Math.round)])),
  };
  return formatYaml(inOrder(file, Object.keys(flowFileSchema.shape)));
}
