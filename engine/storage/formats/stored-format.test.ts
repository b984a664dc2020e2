import { expect, test } from "vitest";
import { StoredFormat } from "./stored-format.ts";

const format = new StoredFormat([(text) => text + " 2", (text) => text + " 3"]);

test("a value goes through the migrations after its version, in order", () => {
  expect([1, 2, 3].map((version) => format.upgrade("value", version, "It"))).toEqual(["value 2 3", "value 3", "value"]);
  expect(format.version).toBe(3);
});

test("a newer version is refused", () => {
  expect(() => format.upgrade("value", 4, "The run")).toThrow("The run has format 4, from a newer Samovar");
});
