import type { TemplateStep } from "../../../shared/api/design.ts";
import type { Flow, Settings } from "../../../shared/flow.ts";
import { ownValue } from "../../../shared/names.ts";
import { valueAt, withValueAt } from "../../../shared/setting-paths.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { isVariable } from "../../../shared/variables.ts";
import { Provided } from "../../base/provided.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import { stepRegistry } from "../../sdk/registry.ts";

export type InjectedValue = string | boolean | null;

/** What one setting of a template's step is given: a value for each row, or a constant. */
export interface Injection {
  step: string;
  setting: string;
  values: InjectedValue[];
  isConstant: boolean;
}

/** A transformation whose settings can be set. */
export interface Template {
  targets: TemplateStep[];
  /** Throws unless the step has this setting. */
  check(step: string, setting: string): void;
  /** The resulting flow, and the variables that stand in it for injected passwords. */
  inject(injections: Injection[]): Promise<{ flow: Flow; variables: Record<string, string> }>;
}

/** Opens an imported template whose settings are named by Kettle's or Hop's injection keys. */
export const keyedTemplates = new Provided<(loaded: LoadedFlow) => Promise<Template>>();

/** A setting that takes values. In a list, `path` starts at an item. */
interface Target {
  list?: string[];
  path: string[];
  schema: SettingSchema;
  label: string;
}

function targetsIn(schema: SettingSchema, path: string[] = [], labels: string[] = [], list?: string[]): Target[] {
  if (schema.items && !list) return targetsIn(schema.items, [], labels, path);
  if (!schema.properties) return [{ list, path, schema, label: labels.join(", ") }];
  return Object.entries(schema.properties).flatMap(([key, part]) =>
    targetsIn(part, [...path, key], [...labels, part.title ?? key], list),
  );
}

const MOST_NAMED = 6;

const nameOf = ({ list = [], path }: Target) => [...list, ...path].join(".");

/** A list inside a list, or a map, is given as JSON. */
function settingValue(value: InjectedValue, { schema, label }: Target): unknown {
  if (value === null) return undefined;
  if (schema.type !== "array" && schema.type !== "object") return value;
  try {
    return JSON.parse(String(value));
  } catch {
    throw new Error(`"${label}" takes a JSON ${schema.type}, not ${JSON.stringify(value)}`);
  }
}

type Aimed = Injection & { target: Target };

/** Rows replace a list's items. Constants alone change those that the template has. */
function listOf(existing: unknown, columns: Aimed[]): unknown[] {
  const [first, ...others] = columns.filter(({ isConstant }) => !isConstant);
  const unlike = others.find(({ values }) => values.length !== first.values.length);
  if (unlike) {
    const counts = `${first.values.length} and ${unlike.values.length}`;
    throw new Error(`${first.setting} and ${unlike.setting} of "${first.step}" get unlike numbers of rows (${counts})`);
  }
  const kept: unknown[] = Array.isArray(existing) && existing.length > 0 ? existing : [undefined];
  return (first ? first.values.map(() => undefined) : kept).map((start, row) =>
    columns.reduce<unknown>(
      (item, { target, values, isConstant }) =>
        withValueAt(item, target.path, settingValue(values[isConstant ? 0 : row], target)),
      start,
    ),
  );
}

function withInjections(given: Settings, injections: Aimed[]): Settings {
  return injections.reduce((settings, { step, setting, values, target }) => {
    const { list, path } = target;
    if (list) {
      const columns = injections.filter((each) => each.target.list === list);
      return withValueAt(settings, list, listOf(valueAt(given, list), columns));
    }
    const [value = null, other] = new Set(values.filter((each) => each !== null));
    if (other !== undefined)
      throw new Error(`${setting} of "${step}" takes one value, but its rows hold both "${value}" and "${other}"`);
    return value === null ? settings : withValueAt(settings, path, settingValue(value, target));
  }, given);
}

async function nativeTemplate(flow: Flow): Promise<Template> {
  const targets = new Map<string, Target[]>();
  for (const { name, type } of flow.steps) {
    const definition = await stepRegistry.get(type)?.load();
    targets.set(name, definition ? targetsIn(describeSettings(definition.settings)) : []);
  }
  function locate(step: string, setting: string): Target {
    const own = targets.get(step);
    if (!own) throw new Error(`${flow.name} has no step "${step}" (it has: ${[...targets.keys()].join(", ")})`);
    const target = own.find((each) => nameOf(each) === setting);
    if (target) return target;
    const names = own.map(nameOf);
    const alike = names.filter((name) => name.toLowerCase().includes(setting.toLowerCase().split(".")[0]));
    const some = (alike.length > 0 ? alike : names).slice(0, MOST_NAMED).join(", ");
    throw new Error(`"${step}" has no setting ${setting}${some && ` (some that it has: ${some})`}`);
  }
  return {
    targets: flow.steps.map(({ name, type }) => ({
      step: name,
      type,
      settings: targets.get(name)!.map((target) => ({ setting: nameOf(target), label: target.label })),
    })),
    check: (step, setting) => void locate(step, setting),
    async inject(injections) {
      const variables: Record<string, string> = {};
      const hidden = (value: InjectedValue) => {
        if (typeof value !== "string" || isVariable(value)) return value;
        const known = Object.keys(variables).find((name) => ownValue(variables, name) === value);
        const name = known ?? `INJECTED_PASSWORD_${Object.keys(variables).length + 1}`;
        variables[name] = value;
        return `\${${name}}`;
      };
      const aimed = injections
        .filter(({ values }) => values.length > 0)
        .map((each): Aimed => {
          const target = locate(each.step, each.setting);
          return {
            ...each,
            target,
            values: target.schema.control === "password" ? each.values.map(hidden) : each.values,
          };
        });
      const steps = flow.steps.map((step) => ({
        ...step,
        settings: withInjections(
          step.settings,
          aimed.filter((each) => each.step === step.name),
        ),
      }));
      return { flow: { ...flow, steps }, variables };
    },
  };
}

export function openTemplate(loaded: LoadedFlow, byKeys: boolean): Promise<Template> {
  if (loaded.flow.kind === "job") throw new Error(`${loaded.flow.name} is a job. A template is a transformation`);
  return byKeys ? keyedTemplates.get()(loaded) : nativeTemplate(loaded.flow);
}
