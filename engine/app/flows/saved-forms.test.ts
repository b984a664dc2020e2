import { join } from "node:path";
import { expect, test } from "vitest";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { kjb, ktr } from "../../testing/kettle.ts";
import { scratch } from "../../testing/scratch.ts";
import { analyseFlow } from "../design/analyse.ts";
import { Run } from "../runs/run-flow.ts";
import { loadFlow } from "./load-flow.ts";
import { unusedEditsBelow } from "./saved-forms.ts";

const filename = "${Internal.Entry.Current.Directory}/orders.ktr";
const originals = {
  "orders.ktr": ktr([{ name: "Rows", type: "RowGenerator", limit: 1 }]),
  "nightly.kjb": kjb(["Once", "Again"].map((name) => ({ name, type: "TRANS", filename }))),
  "nightly.job.yaml": `samovar: 1
imported: { from: nightly.kjb }
entries: [{ name: Start, type: start }, { name: Once, type: transformation, file: "${filename}" }]
hops: [{ from: Start, to: Once }]`,
};
const edited = {
  ...originals,
  "orders.transform.yaml": "samovar: 1\nimported: { from: orders.ktr }\nsteps: [{ name: A, type: dummy }]",
};

test.for([
  ["nightly.kjb", edited, { log: 1, entries: 2, beforeRun: 1 }],
  ["nightly.job.yaml", edited, { log: 0, entries: 0, beforeRun: 0 }],
  ["nightly.job.yaml", originals, { log: 0, entries: 0, beforeRun: 0 }],
] as const)("%s warns only if it runs an original in place of saved edits (%#)", async ([name, files, wanted]) => {
  const loaded = await loadFlow(join(scratch(files), name));
  const count = (texts: string[]) => texts.filter((text) => text.includes("saved in orders.transform.yaml")).length;
  const log: string[] = [];
  const { record } = await new Run(loaded, { onLog: ({ message }) => log.push(message) }).finished;
  expect(record.state, log.join("\n")).toBe("success");
  const environment = createEnvironment(loaded);
  const { problems } = await analyseFlow(loaded.flow, environment, () => Promise.reject(new Error("Not asked")));
  expect({
    log: count(log),
    entries: count(problems.map(({ message }) => message)),
    beforeRun: count(await unusedEditsBelow(loaded.flow, environment)),
  }).toEqual(wanted);
});
