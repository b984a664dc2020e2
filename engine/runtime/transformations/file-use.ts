import type { Flow, Step } from "../../../shared/flow.ts";
import type { RowSource } from "../../../shared/run.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { registries } from "../../sdk/catalog.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import type { LoadedFile } from "../../sdk/environment/commits.ts";
import type { FilePattern, ReadFiles } from "../../sdk/environment/read-files.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { openChild } from "../planning/child-flow.ts";

/** A loop may name new files for days, so only the latest are remembered. */
const MOST_REMEMBERED = 20_000;

export interface ReadPath extends FilePattern {
  /** Rows came from this very file. */
  gaveRows?: boolean;
}

/** Adds to a map in which only the latest keys stay. */
export function remember<Value>(map: Map<string, Value>, key: string, value: Value): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > MOST_REMEMBERED) map.delete(map.keys().next().value!);
}

const valueAt = (settings: unknown, path: SettingPath) =>
  path.reduce((value, key) => (value as Record<string, unknown>)[key], settings) as Record<string, unknown>;

/** The files that a transformation's rows come from, less those that it only looks values up in. */
export function loadedFiles({ hops }: Flow, sources: readonly RowSource[]): LoadedFile[] {
  function isLookedUp(step: string): boolean {
    const leaving = hops.filter(({ from, disabled }) => from === step && !disabled);
    return leaving.length > 0 && leaving.every(({ input, to }) => input === "lookup" || isLookedUp(to));
  }
  return sources.flatMap(({ step, file, stamp }) =>
    file === undefined || stamp === undefined || isLookedUp(step) ? [] : { step, path: file, stamp },
  );
}

/** What is left of a `FileUse` that has been sent to another thread. */
export type UsedFiles = Pick<FileUse, "reads" | "writes" | "stamps" | "patterns">;

/** The files that an entry or a run has read and written, so that a checkpoint can tell when its inputs have changed. */
export class FileUse {
  readonly reads = new Map<string, ReadPath>();
  /** Files and folders as their settings name them. An output may add a date or a number to such a name. */
  readonly writes = new Map<string, string>();
  /** By path, the versions that rows came from. */
  readonly stamps = new Map<string, string>();
  /** The wildcards and folders that rows were read by. */
  readonly patterns = new Map<string, FilePattern>();
  /** The steps that read rows from files. */
  readonly #readers = new Set<string>();

  add(other: UsedFiles): void {
    for (const [path, stamp] of other.stamps) remember(this.stamps, path, stamp);
    for (const [key, pattern] of other.patterns) remember(this.patterns, key, pattern);
    for (const [key, read] of other.reads) remember(this.reads, key, read);
    for (const path of other.writes.keys()) remember(this.writes, path, path);
  }

  /** The files that rows came from, which covers names that come from fields. */
  addSources(sources: readonly RowSource[]): void {
    for (const { file, stamp, step } of sources) {
      if (file === undefined) continue;
      this.#read({ path: file, gaveRows: true });
      if (stamp !== undefined) remember(this.stamps, file, stamp);
      this.#readers.add(step);
    }
  }

  /** What the job has written itself since is no version to hold on to. */
  tell(known: ReadFiles): void {
    for (const [path, stamp] of this.stamps) known.noteFile({ path, stamp, gaveRows: true });
    // Some of so many files are forgotten, and would look unread.
    if (this.stamps.size < MOST_REMEMBERED) for (const pattern of this.patterns.values()) known.notePattern(pattern);
    for (const path of this.writes.keys()) known.noteWritten(path);
  }

  /** The files that the settings of these steps or entries name. */
  async addNamed(
    { kind, steps }: Pick<Flow, "kind" | "steps">,
    environment: Environment,
    within: string[] = [],
  ): Promise<void> {
    for (const step of steps.filter(({ disabled }) => !disabled)) {
      const definition = await registries[kind].get(step.type)?.load();
      if (!definition) continue;
      mapSettings(describeSettings(definition.settings), step.settings, (value, { control, listed }, at) => {
        if (typeof value !== "string" || value === "") return;
        if (control === "file" || listed) this.#addSetting(step, at, "read", environment);
        else if (control === "output-file" || control === "folder") this.#addSetting(step, at, "write", environment);
      });
      try {
        const text = (key: string) => (step.settings[key] as string | boolean | undefined)?.toString();
        const watched =
          "watches" in definition && definition.watches?.((key) => text(key) && environment.expand(text(key)!));
        if (watched) this.#read({ ...watched, path: environment.path(watched.path) });
        if (step.type === "sub-transformation") await this.#addInside(step, environment, within);
      } catch {
        // A path that cannot be worked out was not used.
      }
    }
  }

  /** A sub-transformation has no run of its own to tell of its files. */
  async #addInside({ settings }: Step, environment: Environment, within: string[]): Promise<void> {
    const passed = (settings.parameters ?? []) as { name: string; value?: string }[];
    const parameters = Object.fromEntries(passed.map(({ name, value = "" }) => [name, environment.expand(value)]));
    const { loaded, inputs } = await openChild(environment, environment.expand(settings.file as string), {
      ...settings,
      parameters,
    });
    if (!within.includes(loaded.file))
      await this.addNamed(loaded.flow, createEnvironment(loaded, inputs, environment), [...within, loaded.file]);
  }

  #addSetting({ name, settings }: Step, at: SettingPath, use: "read" | "write", environment: Environment): void {
    const beside = valueAt(settings, at.slice(0, -1));
    const text = (value: unknown) => (typeof value === "string" && value ? environment.expand(value) : undefined);
    try {
      const path = environment.path(text(beside[at.at(-1)!])!);
      if (use === "write") return remember(this.writes, path, path);
      const subfolders = beside.subfolders === true || undefined;
      const pattern = { path, match: text(beside.match), except: text(beside.except), subfolders };
      this.#read(pattern);
      if (this.#readers.has(name) && !settings.limit && !this.stamps.has(path))
        remember(this.patterns, JSON.stringify(pattern), pattern);
    } catch {
      // A path that cannot be worked out was not used.
    }
  }

  #read(read: ReadPath): void {
    remember(this.reads, JSON.stringify(read), read);
  }
}
