/** A number as it was written, so that no digit is lost. */
export class JsonNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Objects are maps, which keep their keys in order and take any key. */
export type Json = null | boolean | string | JsonNumber | Json[] | Map<string, Json>;

/** An object that gave some keys two different values. It holds the last. */
export class RepeatingObject extends Map<string, Json> {
  readonly repeated: string[] = [];
}

export function stringify(value: Json): string {
  if (value instanceof JsonNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringify).join(",")}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  return `{${Array.from(value, ([key, each]) => `${JSON.stringify(key)}:${stringify(each)}`).join(",")}}`;
}
