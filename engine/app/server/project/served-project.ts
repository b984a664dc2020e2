import { statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Flow } from "../../../../shared/flow.ts";
import { flowKindOf, flowLabel } from "../../../../shared/flow-files.ts";
import type { ProjectSettings } from "../../../../shared/project.ts";
import { PROJECT_FILE } from "../../../../shared/project.ts";
import type { FlowView, ProjectState } from "../../../../shared/server-api.ts";
import { messageOf, withoutStop } from "../../../base/errors.ts";
import { redact } from "../../../base/secrets.ts";
import { isStateCopied } from "../../../base/shared-state.ts";
import { passwordVariables } from "../../../sdk/environment/password-places.ts";
import { clusterSigns, identifyFlow } from "../../../storage/identity/flow-identity.ts";
import { existingRepository } from "../../../storage/repositories/open-repository.ts";
import type { Manifest } from "../../../storage/repositories/pinned-version.ts";
import { shareSeeds } from "../../../storage/repositories/pinned-version.ts";
import type { ServerStore } from "../../../storage/server/store.ts";
import { parseProject } from "../../../storage/repositories/project-format.ts";
import type { Repository } from "../../../storage/repositories/repository.ts";
import { versionOf } from "../../../storage/repositories/repository.ts";
import { flowOfBytes } from "../../flows/load-flow.ts";
import { plainPath } from "../../schedules/check.ts";
import type { Say } from "../chore.ts";
import { checkedSettings } from "./checked-settings.ts";
import { placeFlows } from "./flow-places.ts";
import type { Versions } from "./versions.ts";
import { holdsPassword } from "./versions.ts";

/** What the server needs to know of a flow to queue it. */
export interface ServedFlow extends FlowView {
  /** What its runs are kept under. */
  id: string;
  /** The variables that feed a password in it. */
  passwords: Set<string>;
  /** It is a job that would refuse to start beside a run with the same values. */
  runsAlone?: boolean;
  /** Why it does not open. */
  problem?: string;
}

/** A flow's file as it was last read. Only a cluster needs its `signs`. */
interface Seen {
  stamp?: string;
  entry: Manifest[string];
  signs: string[];
}

const NO_SETTINGS = Buffer.from("samovar: 1\n");
/** A file that is changed twice within a tick of the disk's clock keeps its time. */
const RECENT_MILLISECONDS = 2000;

/** The project as it is on the disk now, but with the last settings that were sound. */
export class ServedProject {
  readonly repository: Repository;
  readonly versions: Versions;
  settings: ProjectSettings = {};
  version = "";
  /** Called when the version has changed. */
  onChange = () => {};
  readonly #store: ServerStore;
  readonly #say: Say;
  #manifest: Manifest = {};
  #seen = new Map<string, Seen>();
  /** The manifest without its seeds, as text. */
  #files = "";
  #flows = new Map<string, Promise<ServedFlow>>();
  /** The hash of the settings file as it was last checked, sound or not. */
  #checked = "";
  #brokenEdit: string | undefined;
  #problems: string[] = [];
  #reading: Promise<unknown> = Promise.resolve();
  #nextReading: Promise<void> | undefined;

  constructor(root: string, store: ServerStore, versions: Versions, say: Say) {
    this.#store = store;
    this.repository = existingRepository(root);
    this.versions = versions;
    this.#say = say;
  }

  get state(): ProjectState {
    const { name = basename(this.repository.root), environments = {} } = this.settings;
    const flows = Object.keys(this.#manifest).filter((path) => path !== PROJECT_FILE);
    const problems = [...(this.#brokenEdit ? [this.#brokenEdit] : []), ...this.#problems];
    return { name, version: this.version, flows, environments: Object.keys(environments), problems };
  }

  /** Once this resolves, every edit that was made before the call is known. Calls that come together share the work. */
  refresh(): Promise<void> {
    this.#nextReading ??= this.#reading.then(() => {
      this.#nextReading = undefined;
      return this.#read();
    });
    this.#reading = this.#nextReading.catch(() => {});
    return this.#nextReading;
  }

  has(path: string): boolean {
    return path !== PROJECT_FILE && Object.hasOwn(this.#manifest, path);
  }

  /** A flow that is missing or does not open has a `problem`. It does not use the store, so a transaction may ask. */
  flow(path: string): Promise<ServedFlow> {
    if (!this.#flows.has(path)) this.#flows.set(path, this.#describe(path));
    return this.#flows.get(path)!;
  }

  async #describe(path: string): Promise<ServedFlow> {
    const { root, folder } = this.repository;
    const file = join(root, path);
    const known = { flow: path, id: identifyFlow(file).id };
    try {
      const stored = this.has(path) ? await this.repository.read(path) : undefined;
      if (!stored) throw new Error(`The project has no flow ${path}`);
      const flow: Flow = await flowOfBytes(stored.bytes, file);
      const passwords = passwordVariables({ flow, file, project: { folder, settings: this.settings } });
      const runsAlone =
        flow.kind === "job" &&
        (flow.checkpoints?.alreadyRunning !== "run" || flow.steps.some((entry) => entry.checkpoint));
      return { ...known, name: flow.name, kind: flow.kind, parameters: flow.parameters, passwords, runsAlone };
    } catch (error) {
      const kind = flowKindOf(path) ?? "job";
      const problem = redact(messageOf(error));
      return { ...known, name: flowLabel(path), kind, parameters: {}, passwords: new Set(), problem };
    }
  }

  /** Changes when the file does. There is none where that is not certain. */
  #stampOf(path: string): string | undefined {
    const { kind, root } = this.repository;
    const files = kind === "sqlite" ? [root, `${root}-wal`] : [join(root, path)];
    const found = files.flatMap((file) => statSync(file, { throwIfNoEntry: false }) ?? []);
    if (found.length === 0 || found.some(({ ctimeMs }) => Math.abs(Date.now() - ctimeMs) < RECENT_MILLISECONDS))
      return undefined;
    return found.map(({ ino, size, mtimeMs, ctimeMs }) => `${ino} ${size} ${mtimeMs} ${ctimeMs}`).join();
  }

  async #read(): Promise<void> {
    const { paths, partial } = await this.repository.list();
    const contents = new Map<string, Buffer>();
    const seen = new Map<string, Seen>();
    let signsOf: ReturnType<typeof clusterSigns> | undefined;
    for (const path of paths.toSorted()) {
      const stamp = this.#stampOf(path);
      const known = this.#seen.get(path);
      if (stamp !== undefined && stamp === known?.stamp) {
        seen.set(path, known);
        continue;
      }
      // One that cannot be read is left out, and whoever asks for it is told that it is missing.
      const stored = await this.repository.read(path).catch(() => undefined);
      if (!stored) continue;
      const hash = versionOf(stored.bytes);
      contents.set(hash, stored.bytes);
      if (known?.entry.hash === hash) {
        seen.set(path, { ...known, stamp });
        continue;
      }
      if (isStateCopied()) signsOf ??= clusterSigns();
      const signs = signsOf?.(join(this.repository.root, path), stored.bytes.toString()) ?? [];
      seen.set(path, { stamp, entry: entryOf(stored.bytes), signs });
    }
    const sound = await this.#readSettings();
    contents.set(sound.entry.hash, sound.bytes);
    const files = JSON.stringify([sound.entry, ...[...seen].map(([path, { entry }]) => [path, entry])]);
    if (files !== this.#files) {
      const manifest: Manifest = { [PROJECT_FILE]: sound.entry, ...(await this.#entriesOf(seen)) };
      this.version = await this.versions.keep(manifest, contents);
      shareSeeds({ root: this.repository.root, manifest });
      this.#files = files;
      this.#manifest = manifest;
      this.settings = sound.settings;
      this.#flows = new Map();
      this.onChange();
      await this.#findProblems(partial);
    }
    this.#seen = seen;
  }

  async #entriesOf(seen: Map<string, Seen>): Promise<Manifest> {
    const signs = new Map([...seen].map(([path, each]) => [path, each.signs]));
    const seeds = isStateCopied() ? await placeFlows(this.#store, this.repository.root, signs) : undefined;
    return Object.fromEntries([...seen].map(([path, { entry }]) => [path, { ...entry, seed: seeds?.get(path) }]));
  }

  #sound: { bytes: Buffer; entry: Manifest[string]; settings: ProjectSettings } | undefined;

  async #readSettings() {
    const stored = await this.repository.read(PROJECT_FILE);
    const hash = stored?.version ?? "none";
    if (this.#sound && hash === this.#checked) return this.#sound;
    try {
      // An editor or git removes the file for a moment, and no schedule should be forgotten for that.
      if (!stored && this.#sound) throw new Error(`${PROJECT_FILE} is missing`);
      const bytes = stored?.bytes ?? NO_SETTINGS;
      this.#sound = { bytes, entry: entryOf(bytes), settings: checkedSettings(bytes) };
      if (this.#brokenEdit) this.#say(`${PROJECT_FILE} is sound again`);
      this.#brokenEdit = undefined;
    } catch (error) {
      this.#sound ??= await this.#settingsBeforeRestart();
      if (!this.#sound) throw error;
      this.#brokenEdit = `${redact(withoutStop(error))}. The last good settings and schedules stay in use`;
      this.#say(this.#brokenEdit);
    }
    this.#checked = hash;
    return this.#sound;
  }

  async #settingsBeforeRestart() {
    const entry = (await this.versions.manifest())?.[PROJECT_FILE];
    const bytes = entry && (await this.versions.content(entry.hash));
    return entry && bytes && { bytes, entry, settings: parseProject(new TextDecoder().decode(bytes)) };
  }

  async #findProblems(partial: boolean): Promise<void> {
    const problems = partial ? ["The project has too many folders to search, so some flows may be missing"] : [];
    for (const [name, { flow, after, parameters = {}, disabled }] of Object.entries(this.settings.schedules ?? {})) {
      if (disabled) continue;
      const problem =
        after === undefined || this.has(plainPath(after))
          ? problemWith(await this.flow(plainPath(flow)), parameters)
          : `The project has no flow ${after}`;
      if (problem) problems.push(`Schedule "${name}": ${problem}`);
    }
    for (const problem of problems) if (!this.#problems.includes(problem)) this.#say(problem);
    this.#problems = problems;
  }
}

const entryOf = (bytes: Buffer): Manifest[string] => ({
  hash: versionOf(bytes),
  ...(holdsPassword(bytes) && { inPlace: true }),
});

/** Why a flow cannot be run with these parameters. A misspelt one would leave the real one at its default. */
export function problemWith({ flow, problem, parameters }: ServedFlow, given: object): string | undefined {
  const stray = Object.keys(given).find((name) => !Object.hasOwn(parameters, name));
  if (problem || stray === undefined) return problem;
  return `${flow} has no parameter ${stray.slice(0, 100)} (it has ${Object.keys(parameters).join(", ") || "none"})`;
}
