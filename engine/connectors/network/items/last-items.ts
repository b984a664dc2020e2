import type { Field } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import { counted } from "../../../../shared/run-words.ts";
import type { StepRun } from "../../../sdk/step.ts";
import type { RawRecord } from "../../formats/records/record.ts";

/** A table that is cleared of an item's old rows, and then added to, would get the rows of an item twice if it came twice. */
export class LastItems {
  readonly #fields: Field[];
  readonly #key: number[];
  readonly #run: StepRun;
  readonly #last = new Map<string, RawRecord>();
  readonly #kept = new Set<RawRecord>();
  #repeats = 0;

  constructor(fields: Field[], key: number[], run: StepRun) {
    this.#fields = fields;
    this.#key = key;
    this.#run = run;
  }

  add(items: RawRecord[]): void {
    for (const item of items) {
      this.#kept.add(item);
      const values = this.#key.map((at) => item.cells[at] ?? null);
      if (item.fault || values.includes(null)) continue;
      const key = JSON.stringify(values);
      const earlier = this.#last.get(key);
      this.#last.set(key, item);
      if (!earlier) continue;
      this.#refuseIfWanted(values);
      this.#kept.delete(earlier);
      this.#repeats++;
    }
  }

  /** Call it once all items are added. */
  readonly among = (items: RawRecord[]) => items.filter((item) => this.#kept.has(item));

  report(): void {
    if (this.#repeats > 0)
      this.#run.log.warn(
        `${counted(this.#repeats, "item")} had the key of an earlier one. Only the last of each key goes on`,
      );
  }

  #refuseIfWanted(values: unknown[]): void {
    const tellsVersions = (name: string) => ![-1, ...this.#key].includes(findField(this.#fields, name));
    const keeper = this.#run.position?.targets?.find(
      ({ keyFields, history }) => history ?? keyFields?.some(tellsVersions) ?? true,
    );
    if (!keeper) return;
    const item = this.#key.map((at, index) => `${this.#fields[at].name} ${String(values[index])}`).join(", ");
    throw new Error(
      `The item with ${item} comes in two versions. A table whose old rows are deleted first would get the rows of both, yet ` +
        `${keeper.label} needs both. Run the flow again, or load the two in separate flows`,
    );
  }
}
