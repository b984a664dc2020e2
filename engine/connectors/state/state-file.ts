import { messageOf } from "../../base/errors.ts";
import type { Location, WaitOptions } from "../../sdk/file-system.ts";
import type { Output } from "../../sdk/outputs.ts";
import type { Json, StateStore } from "../../sdk/position.ts";
import { fileSystemOf, readBytes, statFile, withLocks } from "../file-systems/file-systems.ts";
import { saveFile } from "../files/write-whole.ts";

/** By subject, and then by name. */
type Values = Record<string, Record<string, Json>>;

/** A file as it was just before it was to be published. */
interface Before {
  path: Location;
  appends: boolean;
  size: number;
  version?: string;
}

interface Content {
  values: Values;
  /** These take the place of `values` if the files were published. */
  pending?: { values: Values; files: Before[] };
}

async function lookAt(path: Location, appends: boolean): Promise<Before> {
  const file = await statFile(path);
  return { path, appends, size: file?.size ?? 0, version: file?.version };
}

/** Taking the file's lock undoes half an append. */
async function wasPublished({ path, appends, size, version }: Before): Promise<boolean> {
  if (!(await statFile(path))) return false;
  const now = await withLocks([path], () => lookAt(path, appends));
  return appends ? now.size > size : now.version !== version;
}

/**
 * Values that are kept in a hidden file beside the files that they describe. No system publishes two files at once, so
 * the new values are noted first, with what the files were like. After a kill, the files tell which values hold.
 */
export class StateFile implements StateStore {
  readonly place: Location;
  #values: Values = {};
  #staged: Values | undefined;
  #unlock: (() => Promise<void>) | undefined;
  /** Set where a killed run appended to some of its files only, so that neither set of values holds. */
  doubt: string | undefined;

  private constructor(place: Location) {
    this.place = place;
  }

  /** Waits until no other run has the file, and keeps it until `close`, unless it is only to be read. */
  static async open(place: Location, options: WaitOptions & { readOnly?: boolean } = {}): Promise<StateFile> {
    const file = new StateFile(place);
    if (!options.readOnly) file.#unlock = await fileSystemOf(place).lock(`${place}-turn`, options);
    try {
      await file.#load();
    } catch (cause) {
      await file.close();
      throw new Error(`Cannot read the position in ${place}: ${messageOf(cause)}`, { cause });
    }
    return file;
  }

  async read(subject: string): Promise<Map<string, Json>> {
    return new Map(Object.entries(this.#values[subject] ?? {}));
  }

  stage(subject: string, name: string, value: Json): void {
    const values = this.#staged ?? this.#values;
    this.#staged = JSON.parse(JSON.stringify({ ...values, [subject]: { ...values[subject], [name]: value } }));
  }

  /** Runs what publishes these outputs. The staged values hold from the moment that they are published. */
  async commitWith(outputs: Output[], publish: () => void | Promise<void>): Promise<void> {
    const values = this.#staged;
    if (!values) return publish();
    this.#staged = undefined;
    const files: Before[] = [];
    for (const { path, appends = false } of outputs) if (path) files.push(await lookAt(path, appends));
    if (files.length > 0) await this.#save({ values: this.#values, pending: { values, files } });
    await publish();
    await this.#save({ values });
    this.#values = values;
  }

  async close(): Promise<void> {
    await this.#unlock?.();
    this.#unlock = undefined;
  }

  #save(content: Content): Promise<void> {
    return saveFile(this.place, JSON.stringify(content));
  }

  async #load(): Promise<void> {
    const found = await statFile(this.place);
    if (!found) return;
    const { values, pending } = JSON.parse(String(await readBytes(found))) as Content;
    this.#values = values;
    if (!pending) return;
    const published: Before[] = [];
    for (const file of pending.files) if (await wasPublished(file)) published.push(file);
    if (published.length === pending.files.length) this.#values = pending.values;
    else if (published.some(({ appends }) => appends)) {
      const cuts = published.map(({ path, size }) => `${path} to ${size} bytes`).join(", ");
      this.doubt = `A run was killed after it had added to only some of its files. Cut back ${cuts}, and run again`;
      return;
    }
    // Later changes to the files must not alter the answer.
    if (this.#unlock) await this.#save({ values: this.#values });
  }
}
