import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Flow, Step } from "../../../shared/flow.ts";
import { findName } from "../../../shared/names.ts";
import type { Template } from "../../runtime/nesting/injection.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { originalOf } from "../../sdk/environment/imported.ts";
import { formats, importRoot } from "./import-flow.ts";
import { readOriginal } from "./kept-variables.ts";
import { renamedSteps, stepsOnlyIn, withStepNames } from "./renamed-steps.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { readXml } from "../mapping/xml.ts";
import { injectTags } from "../injection/inject-tags.ts";
import { findKey, keysOf } from "../injection/keys.ts";

/** `current`, with the properties that differ between `before` and `after` as they are in `after`. */
function withChanges<Shape extends object>(current: Shape, before: Shape, after: Shape): Shape {
  const keys = Object.keys({ ...before, ...after }) as (keyof Shape)[];
  const changed = keys.filter((key) => !isDeepStrictEqual(before[key], after[key]));
  const merged = { ...current, ...Object.fromEntries(changed.map((key) => [key, after[key]])) };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== undefined)) as Shape;
}

/** Makes in a flow the changes that injecting made to the import of its original, so that edits since then are kept. */
function withInjected(current: Flow, before: Flow, after: Flow): Flow {
  const stepIn = ({ steps }: Flow, { name }: Step) => steps.find((step) => step.name === name);
  const added = stepsOnlyIn(current, before);
  for (const gone of stepsOnlyIn(before, current)) {
    const mayBeRenamed = added.some(({ type }) => type === gone.type);
    if (mayBeRenamed && !isDeepStrictEqual(gone, stepIn(after, gone)))
      throw new Error(`Injecting changes "${gone.name}", which ${current.name} no longer has. Give it that name again`);
  }
  const steps = current.steps.flatMap((step) => {
    const [was, is] = [stepIn(before, step), stepIn(after, step)];
    if (!was || isDeepStrictEqual(was, is)) return [step];
    if (!is || is.type !== step.type) return is ?? [];
    return [{ ...withChanges(step, was, is), settings: withChanges(step.settings, was.settings, is.settings) }];
  });
  const hasHop = ({ hops }: Flow, hop: Flow["hops"][number]) =>
    hops.some((each) => (["from", "to", "output", "input"] as const).every((key) => each[key] === hop[key]));
  const passwords = [...new Set([current, after].flatMap(({ imported }) => imported?.passwords ?? []))];
  return {
    ...current,
    steps: [...steps, ...after.steps.filter((step) => !stepIn(before, step) && !stepIn(current, step))],
    hops: [
      ...current.hops.filter((hop) => !hasHop(before, hop) || hasHop(after, hop)),
      ...after.hops.filter((hop) => !hasHop(before, hop) && !hasHop(current, hop)),
    ],
    layout: { ...after.layout, ...current.layout },
    connections: { ...after.connections, ...current.connections },
    imported: { ...current.imported!, passwords: passwords.length > 0 ? passwords : undefined },
  };
}

const stepsOf = (root: XmlNode) =>
  new Map(root.all("step", "transform").map((node) => [node.text("name") ?? "", node]));

const typeOf = (step: XmlNode) => step.text("type")?.split(",").at(-1)?.trim() ?? "";

/** A template that takes Kettle's or Hop's keys: they change its original's tags, and that is imported again. */
export async function keyedTemplate(loaded: LoadedFlow): Promise<Template> {
  const { name, imported } = loaded.flow;
  if (!imported) throw new Error(`${name} was not imported from Kettle or Hop, so it has no injection keys`);
  const original = originalOf(loaded);
  const bytes = await readOriginal(original, loaded);
  if (!bytes)
    throw new Error(`Injection keys need the template's original, ${original}. Put it back, or pick settings for keys`);
  const read = () => readXml(bytes, basename(original));
  const root = read();
  const dialect = formats.get(root.name)?.dialect ?? "kettle";
  const before = await importRoot(read(), original);
  const newNames = renamedSteps(before.flow, loaded.flow);
  const nameNow = (step: string) => newNames.get(step) ?? step;
  const present = loaded.flow.steps.map((step) => step.name);
  const removed = new Set(stepsOnlyIn(before.flow, loaded.flow).map((step) => step.name));
  const types = new Map(
    [...stepsOf(root)]
      .filter(([step]) => newNames.has(step) || !removed.has(step))
      .map(([step, node]) => [nameNow(step), typeOf(node)]),
  );

  function whyMissing(given: string): string {
    const newName = newNames.get(findName([...newNames.keys()], given) ?? "");
    if (newName) return `${name} has no step "${given}". It seems to be called "${newName}" now`;
    if (findName(present, given) === undefined) return `${name} has no step "${given}"`;
    return `"${given}" has no injection keys, as it is not in ${basename(original)}. If it was renamed, undo that`;
  }

  function locate(given: string, setting: string) {
    const step = findName([...types.keys()], given);
    if (step === undefined) throw new Error(whyMissing(given));
    const key = findKey(keysOf(types.get(step)!, dialect), setting);
    if (!key) throw new Error(`The injection key ${setting} of "${step}" (${types.get(step)}) is not supported`);
    return { step, key };
  }

  return {
    targets: [...types].map(([step, type]) => ({
      step,
      type,
      settings: keysOf(type, dialect)
        .filter(({ key }, index, keys) => keys.findIndex((each) => each.key === key) === index)
        .map(({ key, list }) => ({ setting: key.toUpperCase(), label: list && "One for each row" })),
    })),
    check: (step, setting) => void locate(step, setting),
    async inject(injections) {
      const changed = read();
      const located = injections.map((each) => ({ ...each, ...locate(each.step, each.setting) }));
      for (const [step, node] of stepsOf(changed)) {
        const own = located.filter((each) => each.step === nameNow(step)).map((each) => ({ ...each, ...each.key }));
        injectTags(node, typeOf(node), own);
      }
      const after = await importRoot(changed, original);
      const added = Object.entries(after.variables).filter(([key, value]) => before.variables[key] !== value);
      const flow = withInjected(loaded.flow, withStepNames(before.flow, newNames), withStepNames(after.flow, newNames));
      return { flow, variables: Object.fromEntries(added) };
    },
  };
}
