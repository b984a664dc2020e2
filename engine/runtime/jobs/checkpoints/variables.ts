import type { Flow } from "../../../../shared/flow.ts";
import { storableInputs } from "../../../sdk/environment/stored-inputs.ts";
import { passwordVariables } from "../../../sdk/environment/password-places.ts";
import type { VariableScope } from "../../../sdk/environment/environment.ts";
import { Environment } from "../../../sdk/environment/environment.ts";
import type { SetVariable } from "../branch.ts";
import { Commits } from "../../../sdk/environment/commits.ts";

/**
 * A job's environment as one entry, and the flows that it runs, see it. Branches share their job's variables, but each
 * has its own checkpoints. So a variable belongs to the entry that set it, and is saved only once that will not run again.
 */
export class EntryEnvironment extends Environment {
  readonly own = new Map<string, SetVariable>();
  readonly #job: Environment;
  readonly #entry: string;
  readonly #serial: () => number;

  constructor(job: Environment, entry: string, serial: () => number) {
    super(job.data, job.parent);
    this.touches = job.touches;
    this.ownRun = job.ownRun;
    this.commits = new Commits(job.commits, entry);
    this.readFiles = job.readFiles;
    this.#job = job;
    this.#entry = entry;
    this.#serial = serial;
  }

  override set(name: string, value: string, scope: VariableScope = "flow"): void {
    this.#job.set(name, value, scope);
    this.own.set(name, { name, value, scope, entry: this.#entry, serial: this.#serial() });
  }
}

/** Without the values that may be passwords. */
export function storableVariables(variables: SetVariable[], flow: Flow, { data }: Environment): SetVariable[] {
  const passwords = passwordVariables({ ...data, variables: {}, flow });
  const values = Object.fromEntries(variables.map(({ name, value = "" }) => [name, value]));
  const safe = storableInputs({ variables: values }, passwords).variables!;
  return variables.map((variable) =>
    Object.hasOwn(safe, variable.name) ? variable : { ...variable, value: undefined },
  );
}

/** A password comes from the entry that set it, if `repeat` can run that again, or else from this run's variables. */
export async function restoreVariables(
  variables: SetVariable[],
  environment: Environment,
  repeat: (entry: string) => Promise<SetVariable[]>,
): Promise<void> {
  const setSaved = () => {
    for (const { name, value, scope } of variables) if (value !== undefined) environment.set(name, value, scope);
  };
  const unsaved = variables
    .filter(({ value }) => value === undefined)
    .toSorted((one, other) => one.serial - other.serial);
  const isGiven = (name: string) => !["default", undefined].includes(environment.lookUp(name)?.source);
  const given = new Map(
    unsaved.filter(({ name }) => isGiven(name)).map(({ name }) => [name, environment.variable(name)]),
  );
  setSaved();
  for (const entry of new Set(unsaved.map((variable) => variable.entry))) {
    const setAgain = new Set((await repeat(entry)).map(({ name }) => name));
    for (const { name, scope } of unsaved.filter(
      (variable) => variable.entry === entry && !setAgain.has(variable.name),
    )) {
      if (!given.has(name))
        throw new Error(
          `"${entry}" set \${${name}}, which was not saved as it may be a password. Give it to this run as a variable, or start afresh`,
        );
      environment.set(name, given.get(name)!, scope);
    }
  }
  setSaved();
}
