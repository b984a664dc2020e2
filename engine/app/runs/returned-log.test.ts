import { expect, test } from "vitest";
import { ReturnedLog } from "./returned-log.ts";

test("a log that is too long for a string keeps both its ends, and says where the rest is", () => {
  const log = new ReturnedLog();
  const add = (message) => log.add({ time: 0, level: "basic", flow: "flow", message });
  add("first");
  add("x".repeat(2 ** 27));
  for (let count = 1; count <= 1004; count++) add(String(count));
  const lines = log.text("ID").split("\n");
  expect([lines.length, lines[0].slice(-5), lines[1], lines.at(-1).slice(-4)]).toEqual([
    1002,
    "first",
    "… 5 lines left out. For the whole log: samovar runs ID --log",
    "1004",
  ]);
});
