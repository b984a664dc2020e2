import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomNumbers, writeLines } from "../data.mjs";

const count = (number) => number.toLocaleString("en");
const inRow = (steps) => steps.slice(1).map(({ name }, index) => ({ from: steps[index].name, to: name }));
const linesOf = (bench) => readFileSync(join(bench.out, "out.csv"), "utf8").split("\n").slice(1, -1);
const write = { name: "Write", type: "text-file-output", file: "out.csv" };

function save(bench, name, steps, hops = inRow(steps)) {
  return bench.flow(`${name}.transform.yaml`, JSON.stringify({ samovar: 1, steps, hops }));
}

/** A yardstick of so many milliseconds for each of some things, and half a second to start. */
const allowing = (milliseconds, things, what) => ({
  yardstick: { name: `${milliseconds} ms a ${what}`, seconds: 0.5 + (things * milliseconds) / 1000 },
  target: 1,
  note: `${count(things)} ${what}s`,
});

async function manyFiles(bench) {
  const files = bench.upTo(100_000);
  mkdirSync(join(bench.out, "in"));
  const rowsOf = (file) => [`${2 * file},tea ${file},1.50`, `${2 * file + 1},pot,2.25`];
  const expected = [];
  for (let file = 0; file < files; file++) {
    expected.push(...rowsOf(file));
    const text = ["id,name,price", ...rowsOf(file), ""].join("\n");
    writeFileSync(join(bench.out, "in", `${String(file).padStart(6, "0")}.csv`), text);
  }
  const ours = await bench.samovar(
    save(bench, "many", [{ name: "Read", type: "text-file-input", file: "in/*.csv" }, write]),
  );
  if (linesOf(bench).join() !== expected.join()) throw new Error("the rows differ from those of the files");
  return { ours, ...allowing(0.3, files, "file") };
}

/** Each makes different texts. Real ones share their words, which an index must get past. */
const textMakers = {
  random: (below) => Array.from({ length: 40 }, () => String.fromCharCode(97 + below(26))).join(""),
  addresses(below) {
    const word = (length) => Array.from({ length }, () => "bdklmnrst"[below(9)] + "aeiou"[below(5)]).join("");
    return `${1 + below(300)} ${word(2)} ${["street", "road", "avenue"][below(3)]}, ${word(1)}ford, united kingdom`;
  },
  names: (below) => Array.from({ length: 3 + below(3) }, () => "bdklmnrst"[below(9)] + "aeiou"[below(5)]).join(""),
};

/** Half of the texts are one or two edits from a text of the lookup, and the others are new. */
async function timeMatch(bench, texts, shape, settings) {
  const below = randomNumbers();
  const lookup = Array.from({ length: texts }, () => textMakers[shape](below));
  const mistyped = (text, at = below(text.length)) => `${text.slice(0, at)}x${text.slice(at + below(2))}`;
  const sought = (row) => (row % 2 ? textMakers[shape](below) : mistyped(mistyped(lookup[below(texts)])));
  writeLines(join(bench.out, "lookup.tsv"), "name", texts, (row) => lookup[row - 1]);
  writeLines(join(bench.out, "main.tsv"), "text", texts, (row) => sought(row - 1));
  const read = (name, file) => ({ name, type: "text-file-input", file, separator: "\t", header: true });
  const steps = [
    read("Read", "main.tsv"),
    { name: "Match", type: "fuzzy-match", field: "text", lookupField: "name", scoreField: "score", ...settings },
    write,
  ];
  const hops = [...inRow(steps), { from: "Lookup", to: "Match", input: "lookup" }];
  const ours = await bench.samovar(save(bench, "match", [...steps, read("Lookup", "lookup.tsv")], hops));
  const lines = linesOf(bench);
  if (lines.length !== texts || lines.some((line, row) => row % 2 === 0 && line.endsWith(",")))
    throw new Error("a mistyped text has no match");
  return ours;
}

async function withinTwoEdits(bench) {
  const texts = bench.upTo(100_000);
  const results = [];
  for (const [name, shape, measure] of [
    ["fuzzy-random", "random", "levenshtein"],
    ["fuzzy-addresses", "addresses", "levenshtein"],
    ["fuzzy-names", "names", "levenshtein"],
    ["fuzzy-addresses-swaps", "addresses", "damerau-levenshtein"],
  ]) {
    const ours = await timeMatch(bench, texts, shape, { measure, most: 2 });
    results.push({ name, ours, ...allowing(0.6, texts, "text") });
  }
  return results;
}

/** With no bound on the score, a text that is like none is compared with all. */
async function allPairs(bench) {
  const results = [];
  for (const measure of ["levenshtein", "damerau-levenshtein", "jaro-winkler", "kettle-jaro", "letter-pairs"]) {
    const ours = await timeMatch(bench, 1500, "random", { measure });
    results.push({ name: `fuzzy-${measure}`, ours, ...allowing(1, 1500, "text") });
  }
  return results;
}

const countTurn = 'var turn = Number(parent_job.getVariable("TURN")) + 1; parent_job.setVariable("TURN", turn);';

/** A job that goes round through `work` and a JavaScript entry. */
const loop = (name, milliseconds, work, steps) => ({
  name,
  async run(bench) {
    const turns = bench.upTo(5000);
    if (steps) save(bench, "child", steps);
    const entries = [
      { name: "Start", type: "start" },
      { name: "Work", ...work },
      { name: "Again", type: "javascript", script: `${countTurn} turn < ${turns};` },
    ];
    const end = { name: "End", type: "write-to-log", message: "Turned ${TURN} times" };
    const hops = [...inRow(entries), { from: "Again", to: "Work" }, { from: "Again", to: "End", output: "failure" }];
    const job = bench.flow("loop.job.yaml", JSON.stringify({ samovar: 1, entries: [...entries, end], hops }));
    const ours = await bench.samovar(job, { variables: { TURN: 0 } });
    if (!(ours.stdout + ours.stderr).includes(`Turned ${turns} times`)) throw new Error("the loop ended early");
    return { ours, ...allowing(milliseconds, turns, "turn"), mostMegabytes: 300 };
  },
});

const child = { type: "transformation", file: "child.transform.yaml" };
const rows = { name: "Rows", type: "generate-rows" };

export default [
  { name: "many-files", run: manyFiles },
  { name: "fuzzy-two-edits", run: withinTwoEdits },
  { name: "fuzzy-all-pairs", run: allPairs },
  loop("script-loop", 1, { type: "dummy" }),
  loop("child-loop", 3, child, [rows, { name: "Nothing", type: "dummy" }]),
  loop("child-script-loop", 8, child, [
    rows,
    { name: "Script", type: "javascript", script: "var a = 1;", fields: [{ name: "a" }] },
  ]),
];
