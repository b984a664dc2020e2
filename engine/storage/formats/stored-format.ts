/** Turns what one version of a format stored into what the next would have. */
export type Migration<Value> = (value: Value) => Value;

/**
 * The versions of one kind of stored thing. The first migration makes version 2 of version 1, and so on, so a change of
 * format is one more migration at the end of the list. One that has been released is never changed.
 */
export class StoredFormat<Value> {
  readonly #migrations: Migration<Value>[];

  constructor(migrations: Migration<Value>[]) {
    this.#migrations = migrations;
  }

  get version(): number {
    return this.#migrations.length + 1;
  }

  /** The sentence that refuses a newer version. `subject` starts it, as in `This file`. */
  tooNew(subject: string, version: number): string {
    return `${subject} has format ${version}, from a newer Samovar. Upgrade to open it`;
  }

  /** Brings a value to the current version. */
  upgrade(value: Value, version: number, subject: string): Value {
    if (version > this.version) throw new Error(this.tooNew(subject, version));
    return this.#migrations.slice(version - 1).reduce((upgraded, migrate) => migrate(upgraded), value);
  }
}
