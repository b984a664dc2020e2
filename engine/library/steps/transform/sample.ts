import type { Batch } from "../../../data/batch.ts";
import { SettingError } from "../../../base/errors.ts";
import { withPlaces } from "../../../compute/rows/by-group.ts";
import { reservoir } from "../../../compute/rows/reservoir.ts";
import { mapBatches, withoutLast } from "../../../compute/rows/batches.ts";
import { newStore, resourcesOf } from "../../../compute/rows/resources.ts";
import type { StepResources } from "../../../compute/rows/resources.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

function parseRanges(text: string): [from: number, to: number][] {
  const ranges = text.split(",").map((part): [number, number] => {
    const [, from, dash, to] = /^\s*(\d+)\s*(\.\.|-)?\s*(?:(?<=[.-]\s*)(\d+))?\s*$/.exec(part) ?? [];
    if (!from || Number(to) < Number(from)) {
      throw new SettingError(
        "numbers",
        `"${part.trim()}" is not a row number or a range (expected like 1, 5..9, 100..)`,
      );
    }
    return [Number(from), dash ? Number(to ?? Infinity) : Number(from)];
  });
  return ranges.sort(([one], [other]) => one - other);
}

function lastRows(resources: StepResources, rows: number) {
  const store = newStore(resources);
  const lengths: number[] = [];
  return {
    add(batch: Batch) {
      store.push(batch);
      lengths.push(batch.length);
      while (store.rows - lengths[0] >= rows) {
        store.shift();
        lengths.shift();
      }
    },
    *finish() {
      for (let batch; (batch = store.shift());) yield batch.slice(Math.max(0, store.rows + batch.length - rows));
    },
  };
}

const letters = (...names: string[]): ExampleTable => ({
  fields: { letter: "text" },
  rows: names.map((name) => [name]),
});
const random = { keep: ["random"] };

export default defineStep({
  label: "Sample",
  icon: "pipette",
  help: "Keeps some of the rows, in their order: the first or last ones, those with given numbers, or a random choice.",
  keywords: ["sample rows", "reservoir sampling", "limit", "top", "head", "tail", "skip"],
  settings: setting.object({
    keep: setting
      .choice("Keep", {
        first: "The first rows",
        last: "The last rows",
        numbers: "Rows by number",
        random: "Random rows",
      })
      .default("first"),
    rows: setting
      .count("How many", { when: { keep: ["first", "last", "random"] }, description: "The most rows to keep." })
      .default(100),
    numbers: setting.text("Row numbers", { placeholder: "1, 5..9, 100..", when: { keep: ["numbers"] } }).default("1"),
    seed: setting.number("Seed", { when: random, description: "The same seed picks the same rows." }).int().default(1),
    numberField: setting.newField("Field for the row's number", { placeholder: "No field" }).optional(),
    likeKettle: setting
      .flag("Pick as Kettle does", {
        advanced: true,
        importedOnly: true,
        when: random,
        description: "The same rows, in its order.",
      })
      .default(false),
  }),
  caption: ({ keep, rows, numbers }) => (keep === "numbers" ? `rows ${numbers}` : `${keep} ${rows}`),
  plan({ keep, rows, numbers, seed, numberField, likeKettle }, context) {
    const ranges = keep === "numbers" ? parseRanges(numbers) : [[1, rows]];
    const answer = (batch: Batch) => (numberField ? batch : withoutLast(batch));
    return {
      kind: keep === "random" || keep === "last" ? "gathering" : "ordered",
      rows: "filters",
      fields: numberField ? [...context.input, { name: numberField, type: "integer" }] : context.input,
      open(run) {
        const chosen =
          keep === "random"
            ? reservoir(resourcesOf(run, context), rows, seed, likeKettle)
            : keep === "last"
              ? lastRows(resourcesOf(run, context), rows)
              : undefined;
        let next = 1;
        let range = 0;
        function isWanted(number: number): boolean {
          while (range < ranges.length && ranges[range][1] < number) range++;
          return range < ranges.length && ranges[range][0] <= number;
        }
        return {
          process(batch) {
            const first = next;
            next += batch.length;
            if (chosen) {
              // Once the sample is full, each row is either left out or takes the place of one that is.
              run.dropped(Math.min(batch.length, Math.max(0, next - 1 - rows)));
              return chosen.add(withPlaces(batch, first));
            }
            const kept = withPlaces(batch, first).filter((row) => isWanted(first + row));
            if (!isWanted(next) && range === ranges.length) run.enough();
            run.dropped(batch.length - kept.length);
            return answer(kept);
          },
          finish: () => chosen && mapBatches(chosen.finish(), answer),
        };
      },
    };
  },
  examples: [
    {
      title: "The last two",
      settings: { keep: "last", rows: 2 },
      input: letters("a", "b", "c"),
      output: letters("b", "c"),
    },
    { title: "The first two", settings: { rows: 2 }, input: letters("a", "b", "c"), output: letters("a", "b") },
    {
      title: "The first row, and all from the fourth",
      settings: { keep: "numbers", numbers: "1, 4.." },
      input: letters("a", "b", "c", "d", "e"),
      output: letters("a", "d", "e"),
    },
  ],
});
