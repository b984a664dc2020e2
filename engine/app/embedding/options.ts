import { z } from "zod";
import { logLevels } from "../../../shared/run.ts";

const given = z.union([z.string(), z.number(), z.bigint(), z.boolean()], "expected text, a number or a boolean");

const named = z
  .record(z.string(), given.nullish())
  .transform((values) =>
    Object.fromEntries(
      Object.entries(values).flatMap(([name, value]) =>
        value === undefined || value === null ? [] : [[name, String(value)]],
      ),
    ),
  );

const callback = z.custom<(seen: unknown) => void | Promise<void>>(
  (value) => typeof value === "function",
  "expected a function",
);

const options = z
  .strictObject({
    file: z.union([z.string(), z.instanceof(URL)], "expected a path or a URL"),
    repository: z.string(),
    directory: z.string(),
    name: z.string(),
    parameters: named,
    variables: named,
    arguments: z.array(given.transform(String)),
    environment: z.string(),
    logLevel: z.enum(logLevels),
    logFile: z.string(),
    signal: z.custom<AbortSignal>((value) => value instanceof AbortSignal, "expected an AbortSignal"),
    threads: z.int().min(1),
    memory: z.string("expected a size such as 512M"),
    monitor: z.union(
      [z.string().transform((step) => [step]), z.array(z.string())],
      "expected a step's name, or a list",
    ),
    onLog: callback,
    onProgress: callback,
    onRows: callback,
    fromStart: z.boolean(),
    resume: z.boolean(),
    fromEntry: z.string(),
    backfill: z.strictObject({
      step: z.string().optional(),
      from: given.transform(String),
      to: given.transform(String),
      removed: z.boolean().optional(),
    }),
  })
  .partial();

export type CheckedOptions = z.output<typeof options>;

/** A caller in plain JavaScript has no types to catch a misspelt option, which would leave the run at its defaults. */
export function checkOptions(unchecked: unknown): CheckedOptions {
  const { data, error } = options.safeParse(unchecked);
  if (data) return data;
  const [issue] = error.issues;
  if (issue.code === "unrecognized_keys") throw new Error(`There is no option "${issue.keys[0]}"`);
  throw new Error(`The option ${issue.path.join(".")} is wrong: ${issue.message.replace(/^Invalid \w+: /, "")}`);
}

const change = z.strictObject({
  step: z.string().optional(),
  to: z.union([z.enum(["start", "adopt"]), z.strictObject({ value: given.transform(String) })]),
  removed: z.boolean().optional(),
});

export function checkChange(unchecked: unknown): z.output<typeof change> {
  const { data } = change.safeParse(unchecked);
  if (!data) throw new Error('A change is { to: { value } }, { to: "start" } or { to: "adopt" }, and may name a step');
  return data;
}
