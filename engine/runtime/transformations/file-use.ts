import type { Flow, Step } from "../../../shared/flow.ts";
import type { RowSource } from "../../../shared/run.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { registries } from "../../sdk/catalog.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";

/** A loop may name new files for days, so only the latest are remembered. */
const MOST_REMEMBERED = 20_000;

/** A file, a name with wildcards, or a folder with a test for the names in it. The path is absolute. */
export interface ReadPath {
  path: string;
  match?: string;
  except?: string;
  subfolders?: boolean;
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

/** What is left of a `FileUse` that has been sent to another thread. */
export type UsedFiles = Pick<FileUse, "reads" | "writes">;

/** The files that an entry or a run has read and written, so that a checkpoint can tell when its inputs have changed. */
export class FileUse {
  readonly reads = new Map<string, ReadPath>();
  /** Files and folders as their settings name them. An output may add a date or a number to such a name. */
  readonly writes = new Map<string, string>();

  add(other: UsedFiles): void {
    for (const [key, read] of other.reads) remember(this.reads, key, read);
    for (const path of other.writes.keys()) remember(this.writes, path, path);
  }

  /** The files that rows came from, which covers names that come from fields. */
  addSources(sources: readonly RowSource[]): void {
    for (const { file } of sources) if (file !== undefined) this.#read({ path: file, gaveRows: true });
  }

  /** The files that the settings of these steps or entries name. */
  async addNamed({ kind, steps }: Pick<Flow, "kind" | "steps">, environment: Environment): Promise<void> {
    for (const step of steps.filter(({ disabled }) => !disabled)) {
      const definition = await registries[kind].get(step.type)?.load();
      if (!definition) continue;
      mapSettings(describeSettings(definition.settings), step.settings, (value, { control, listed }, at) => {
        if (typeof value !== "string" || value === "") return;
        if (control === "file" || listed) this.#addSetting(step, at, "read", environment);
        else if (control === "output-file" || control === "folder") this.#addSetting(step, at, "write", environment);
      });
    }
  }

  #addSetting({ settings }: Step, at: SettingPath, use: "read" | "write", environment: Environment): void {
    const beside = valueAt(settings, at.slice(0, -1));
    const text = (value: unknown) => (typeof value === "string" && value ? environment.expand(value) : undefined);
    try {
      const path = environment.path(text(beside[at.at(-1)!])!);
      if (use === "write") return remember(this.writes, path, path);
      const subfolders = beside.subfolders === true || undefined;
      this.#read({ path, match: text(beside.match), except: text(beside.except), subfolders });
    } catch {
      // A path that cannot be worked out was not used.
    }
  }

  #read(read: ReadPath): void {
    remember(this.reads, JSON.stringify(read), read);
  }
}
