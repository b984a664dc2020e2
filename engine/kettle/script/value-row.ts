import { findField } from "../../../shared/fields.ts";
import type { FieldValue } from "./compatibility.ts";

/** The `row` of compatibility mode: Kettle 2's list of Values. */
export class ValueRow {
  readonly #values: FieldValue[];

  constructor(values: FieldValue[]) {
    this.#values = values;
  }

  Clone(): ValueRow {
    return new ValueRow(this.#values.map((value) => value.Clone()));
  }

  size(): number {
    return this.#values.length;
  }

  getFieldNames(): string[] {
    return this.#values.map(({ field }) => field.name);
  }

  getValue(index: number): FieldValue {
    if (index in this.#values) return this.#values[index];
    throw new Error(`The row has no value ${index}: it has ${this.size()}, counted from 0`);
  }

  searchValueIndex(name: unknown): number {
    return findField(
      this.#values.map(({ field }) => field),
      String(name),
    );
  }

  searchValue(name: unknown): FieldValue | null {
    return this.#values[this.searchValueIndex(name)] ?? null;
  }

  getString(name: unknown, otherwise: unknown): unknown {
    return this.searchValue(name)?.getString() ?? otherwise;
  }

  getInteger(name: unknown, otherwise: unknown): unknown {
    return this.#present(name)?.getInteger() ?? otherwise;
  }

  getNumber(name: unknown, otherwise: unknown): unknown {
    return this.#present(name)?.getNumber() ?? otherwise;
  }

  getBoolean(name: unknown, otherwise: unknown): unknown {
    return this.searchValue(name)?.getBoolean() ?? otherwise;
  }

  getDate(name: unknown, otherwise: unknown): unknown {
    return this.searchValue(name)?.getDate() ?? otherwise;
  }

  #present(name: unknown): FieldValue | undefined {
    const value = this.searchValue(name);
    return value && !value.isNull() ? value : undefined;
  }
}
