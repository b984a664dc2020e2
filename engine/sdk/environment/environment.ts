import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, resolve, sep } from "node:path";
import { isAddress, withoutQuery } from "../../../shared/addresses.ts";
import type { VariableValue } from "../../../shared/analysis.ts";
import type { Connection } from "../../../shared/connection.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Conventions, Flow } from "../../../shared/flow.ts";
import type { ProjectSettings } from "../../../shared/project.ts";
import type { RunInputs } from "../../../shared/run.ts";
import { fillVariables, variablesIn } from "../../../shared/variables.ts";
import type { Batch } from "../../data/batch.ts";
import { conventionsOf } from "../../data/masks/presets.ts";
import { joinLocation, locationOf } from "./addresses.ts";
import { importedVariables } from "./imported.ts";
import { isWindowsPath, mappedPath, placeOnDisk, withoutFileScheme } from "./flow-paths.ts";
import { demandPlainInSql } from "./outside-values.ts";
import type { RunScope } from "./run-scope.ts";
import { inheritedLineage } from "./run-scope.ts";
import { isPasswordName } from "../../base/credentials.ts";
import { keepRecentSecret } from "../../base/secrets.ts";
import { firstLogVariables } from "../../base/log-columns.ts";
import type { JobStart } from "../../../shared/job.ts";
import { Commits } from "./commits.ts";
import { ReadFiles } from "./read-files.ts";
import type { Touch, Touches } from "./touches.ts";

export const MOST_ARGUMENTS = 10;

/** A flow and where it lives. It is plain data, so it can be sent to another process. */
export interface LoadedFlow {
  flow: Flow;
  /** The absolute path of its file, or of where that would be. */
  file: string;
  /** `repository` is the SQLite file that holds its flows, if the folder does not. */
  project?: { folder: string; repository?: string; settings: ProjectSettings };
  /** Variables that come with an imported file: those of kettle.properties or a Hop project, and passwords. They are never saved. */
  variables?: Record<string, string>;
  /** The variables that feed a password anywhere in its run, as far as that is known. */
  passwordNames?: string[];
}

/** Rows and files that one entry of a job hands to the next. */
export interface Results {
  fields: Field[];
  batches: Batch[];
  files: string[];
}

export type VariableScope = "flow" | "parent" | "grandparent" | "root";

export interface Assignment {
  value: string;
  scope: VariableScope;
}

/** The part of an environment that can be sent to a thread. */
export interface EnvironmentData extends Omit<LoadedFlow, "flow" | "variables"> {
  flow: Pick<Flow, "kind" | "name" | "conventions" | "connections" | "imported" | "resumable">;
  stepNames: string[];
  variables: Map<string, VariableValue>;
  arguments: string[];
  /** The project's environment, if one is in use. */
  environmentName?: string;
  startedAt: number;
  /** The lineage of the run that started this flow. */
  parentRuns?: string[];
  /** What the user has said of unfinished work. It holds for the flows inside too. */
  start?: Pick<JobStart, "fromStart" | "resume">;
  /** This preview is not of a sample: sources give all their rows, and threads may share the work. */
  previewsAllRows?: boolean;
  /** The values of `RunInputs.fromOutside`, here and in the flows that this one runs. */
  outsideValues?: string[];
}

let latest: EnvironmentData | undefined;

/** That of the flow which this thread began last. Its connections serve a location that came from elsewhere. */
export const latestEnvironment = () => latest && new Environment(latest);

/** What surrounds one run of one flow: its variables, arguments, folders and connections. */
export class Environment {
  readonly data: EnvironmentData;
  readonly conventions: Conventions;
  /** The job or transformation that started this flow. */
  readonly parent: Environment | undefined;
  /** What the entry before this flow left. */
  previous: Results = { fields: [], batches: [], files: [] };
  /** What this flow leaves for the next entry, if it leaves rows. */
  resultRows: Pick<Results, "fields" | "batches"> | undefined;
  /** The variables that have been set while the flow runs. */
  readonly assigned = new Map<string, Assignment>();
  /** What its steps or entries have been seen to do, for lineage. */
  touches = Object.create(null) as Touches;
  onUndefined: (name: string) => void = () => {};
  /** Set while the flow is being run. */
  ownRun: RunScope | undefined;
  /** A flow that is planned, but not saved yet, and the path by which this one runs it. */
  unsavedChild: { path: string; file: string; flow: Flow } | undefined;
  commits: Commits;
  readFiles: ReadFiles;

  constructor(data: EnvironmentData, parent?: Environment) {
    this.data = latest = data;
    this.parent = parent;
    this.commits = new Commits(parent?.commits);
    this.readFiles = parent?.readFiles ?? new ReadFiles();
    this.conventions = conventionsOf(data.flow.conventions);
  }

  /** The run in progress: the flow's own, or that of which a sub-transformation is a part. */
  get run(): RunScope | undefined {
    return this.ownRun ?? this.parent?.run;
  }

  /** The project's folder, or the flow's if there is none. */
  get projectFolder(): string {
    return this.data.project?.folder ?? dirname(this.data.file);
  }

  /** Where relative paths start. */
  get folder(): string {
    const { imported } = this.data.flow;
    return imported?.folder ? resolve(dirname(placeOnDisk(this.data)), imported.folder) : this.projectFolder;
  }

  touch(step: string): Touch {
    return (this.touches[step] ??= {});
  }

  lookUp(name: string): VariableValue | undefined {
    const system = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
    const found =
      this.data.variables.get(name) ?? (system === undefined ? undefined : { value: system, source: "system" });
    // A script may ask for a variable that no setting names.
    if (found && isPasswordName(name)) keepRecentSecret(found.value);
    return found;
  }

  /** The value of a variable. If it is undefined, that is an error, or the reference itself where the flow says so. */
  variable(name: string): string {
    const found = this.lookUp(name);
    const lacking = this.data.flow.imported?.passwords?.find((each) =>
      found ? found.value.includes(`\${${each}}`) : each === name,
    );
    if (lacking)
      throw new Error(`The variable \${${lacking}} stands for a password of the original file. Give it a value`);
    if (found) return this.withNested(found.value, [name]);
    if (this.conventions.undefinedVariables === "error") {
      throw new Error(
        `The variable \${${name}} is not defined. Give it a value for the run, or a default as a parameter`,
      );
    }
    this.onUndefined(name);
    return `\${${name}}`;
  }

  /**
   * Replaces the variables in a value, where the flow says so. `within` names the variables that led to it.
   * A value may come from a row or a caller, so only a password may draw on another password.
   */
  private withNested(value: string, within: string[]): string {
    if (this.conventions.nestedVariables !== "replace") return value;
    return fillVariables(value, (name) => {
      if (within.includes(name) || (this.holdsPassword(name) && !this.holdsPassword(within[0]))) return undefined;
      const found = this.lookUp(name);
      return found && this.withNested(found.value, [...within, name]);
    });
  }

  private holdsPassword(name: string): boolean {
    return isPasswordName(name) || (this.data.passwordNames?.includes(name) ?? false);
  }

  /** Replaces each `${NAME}`. What a value contains stays as it is, unless `nestedVariables` says otherwise. */
  expand(text: string): string {
    return fillVariables(text, (name) => this.variable(name));
  }

  /** As `expand`, but throws where a value from outside the project would change the statement. */
  expandSql(sql: string): string {
    const { outsideValues = [] } = this.data;
    if (outsideValues.length > 0) demandPlainInSql(sql, outsideValues, (name) => this.variable(name));
    return this.expand(sql);
  }

  /** Expands a setting as its control needs. */
  readonly expandSetting = (text: string, control?: string) =>
    control === "sql" ? this.expandSql(text) : this.expand(text);

  /** What `${NAME}` is replaced by, if the variable is defined. */
  filledValue(name: string): string | undefined {
    const found = this.lookUp(name);
    return found && this.withNested(found.value, [name]);
  }

  /** As `expand`, but a variable that has no value stays as it is written. */
  fill(text: string): string {
    return fillVariables(text, (name) => this.filledValue(name));
  }

  /** The variables that decide what some text becomes: those that it names, and any that their values bring in. */
  variablesBehind(text: string): string[] {
    const names = new Set(variablesIn(text));
    if (this.conventions.nestedVariables === "replace")
      for (const name of names) for (const inner of variablesIn(this.lookUp(name)?.value ?? "")) names.add(inner);
    return [...names];
  }

  /** Sets a variable here, and in the flows above this one as far as `scope`. */
  set(name: string, value: string, scope: VariableScope = "flow"): void {
    if (this.holdsPassword(name)) keepRecentSecret(value);
    this.data.variables.set(name, { value, source: "variable" });
    this.assigned.set(name, { value, scope });
    const above = ({ flow: undefined, parent: "flow", grandparent: "parent", root: "root" } as const)[scope];
    // Scopes are counted in jobs, so a nested transformation has the same scope as the one that runs it.
    const isNested = this.data.flow.kind === "transformation" && this.parent?.data.flow.kind === "transformation";
    if (above) this.parent?.set(name, value, isNested ? scope : above);
  }

  /** The location of a path, `file:` URL or address whose variables are already replaced. Either slash divides a path. */
  path(text: string): string {
    const path = withoutFileScheme(text);
    const lacking = variablesIn(path).find((name) => name.startsWith("Internal.") && !this.lookUp(name));
    if (lacking)
      throw new Error(
        `The variable \${${lacking}} is not defined here, so ${path} leads nowhere. Give it a value for the run`,
      );
    const mapped = mappedPath(path, this.data.project?.settings.paths);
    if (mapped) {
      const folder = this.expand(mapped.folder);
      if (isAddress(folder)) return joinLocation(locationOf(folder, this), mapped.rest);
      return resolve(this.projectFolder, folder, mapped.rest);
    }
    if (isAddress(path)) return locationOf(path, this);
    const isForeign = sep !== "\\" && (path.includes("\\") || isWindowsPath(path));
    if (!isForeign || existsSync(resolve(this.folder, path))) return resolve(this.folder, path);
    if (isWindowsPath(path)) {
      throw new Error(`${path} is a Windows path. Say which folder stands for it here, under the project's paths`);
    }
    return resolve(this.folder, path.replaceAll("\\", "/"));
  }

  /** As `path`, for what only this machine can do with a file, such as running it. */
  localPath(text: string): string {
    const path = this.path(text);
    if (isAddress(path))
      throw new Error(`${withoutQuery(path)} is on a server, and a path on this machine is needed here`);
    return path;
  }

  /** The flow's connections and the project's, with their variables not yet replaced. */
  get connections(): Record<string, Connection> {
    return { ...this.data.project?.settings.connections, ...this.data.flow.connections };
  }
}

function environmentVariables({ project }: LoadedFlow, name?: string) {
  const known = project?.settings.environments ?? {};
  if (name === undefined || Object.hasOwn(known, name)) return name === undefined ? {} : known[name];
  throw new Error(`The project has no environment "${name}" (it has ${Object.keys(known).join(", ") || "none"})`);
}

/**
 * A later layer hides an earlier one: the system's environment, built-in variables, parameter defaults, the project's
 * variables, its chosen environment, the run's variables (a parent's among them), and the run's parameters.
 */
export function createEnvironment(loaded: LoadedFlow, inputs: RunInputs = {}, parent?: Environment): Environment {
  const { flow, file, project } = loaded;
  const given = inputs.arguments ?? [];
  if (given.length > MOST_ARGUMENTS) throw new Error(`A run takes at most ${MOST_ARGUMENTS} arguments`);
  const variables = new Map<string, VariableValue>();
  const { kind, name, conventions, connections, imported, resumable } = flow;
  const data = {
    flow: { kind, name, conventions, connections, imported, resumable },
    stepNames: flow.steps.map((step) => step.name),
    file,
    project,
    variables,
    arguments: given,
  };
  const environmentName = inputs.environment ?? project?.settings.environment;
  const parentRuns = parent?.run?.lineage ?? inheritedLineage();
  const { start, previewsAllRows } = parent?.data ?? {};
  const outsideValues =
    inputs.fromOutside?.flatMap((key) => inputs.parameters?.[key] || inputs.variables?.[key] || []) ??
    parent?.data.outsideValues;
  const environment = new Environment(
    { ...data, environmentName, startedAt: Date.now(), parentRuns, start, previewsAllRows, outsideValues },
    parent,
  );

  const written = new Set<VariableValue>();
  const layer = (source: VariableValue["source"], values: Record<string, string | undefined> = {}, stored = false) => {
    for (const [key, value] of Object.entries(values)) {
      if (value === undefined) continue;
      const variable = { value, source };
      variables.set(key, variable);
      if (stored) written.add(variable);
    }
  };
  layer("built-in", {
    ...loaded.variables,
    ...importedVariables(loaded),
    ...firstLogVariables(flow),
    FLOW_NAME: name,
    FLOW_FILE: basename(file),
    FLOW_FOLDER: dirname(placeOnDisk(loaded)),
    PROJECT_FOLDER: environment.projectFolder,
    TEMP_FOLDER: tmpdir(),
    HOME_FOLDER: homedir(),
  });
  const defaults = Object.entries(flow.parameters).map(([key, parameter]) => [key, parameter.default] as const);
  layer("default", Object.fromEntries(defaults), true);
  layer("project", project?.settings.variables, true);
  layer("environment", environmentVariables(loaded, environmentName), true);
  layer("variable", inputs.variables);
  // As in Kettle, an empty value leaves a parameter at its default.
  const emptyIsUnset = conventions?.emptyTextIsNull || conventions?.conversion === "kettle";
  const isSet = ([key, value]: [string, string]) => value !== "" || !emptyIsUnset || !flow.parameters[key]?.default;
  layer("parameter", Object.fromEntries(Object.entries(inputs.parameters ?? {}).filter(isSet)));
  layer("argument", Object.fromEntries(given.map((value, index) => [index + 1, value])));

  // Values that are written in a flow or project may refer to other variables; those given to the run are only text.
  const settle = (variable: VariableValue): string => {
    if (written.delete(variable)) {
      variable.value = fillVariables(variable.value, (key) => {
        const found = environment.lookUp(key);
        return found && found !== variable ? settle(found) : undefined;
      });
    }
    return variable.value;
  };
  for (const variable of written) settle(variable);
  return environment;
}
