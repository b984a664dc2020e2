import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

const rows = Array.from({ length: 300 }, (_, id) => [
  id,
  ["a", "a\0", "", null, "ab"][(id * 7) % 5],
  id % 11 === 0 ? null : (id * id) % 13,
]);
const input = { fields: { id: "integer", team: "text", score: "integer" }, rows };
const values = [
  ...["rank", "dense-rank", "row-number", "is-first"].map((name) => ({ name, function: name })),
  { name: "above", function: "previous", field: "id" },
];

test.each([{}, { batchRows: 7, memory: 1 }])("ranks are those that counting gives: %j", async (options) => {
  const settings = { by: ["team"], order: [{ field: "score", descending: true }], values };
  const scoreOf = (row) => row[2] ?? -1;
  const expected = rows.map((row) => {
    const team = rows.filter((other) => other[1] === row[1]).sort((one, other) => scoreOf(other) - scoreOf(one));
    const better = team.map(scoreOf).filter((score) => score > scoreOf(row));
    const at = team.indexOf(row);
    return [...row, better.length + 1, new Set(better).size + 1, at + 1, at === 0, team[at - 1]?.[0] ?? null];
  });
  expect((await runStep("window", settings, { input, ...options })).rows).toEqual(expected);
});
