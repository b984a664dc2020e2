import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { Field } from "../../shared/fields.ts";
import type { Flow } from "../../shared/flow.ts";
import { loadFlow } from "../app/flows/load-flow.ts";
import type { Runner } from "../sdk/step.ts";
import type { Files } from "./scratch.ts";
import { scratch } from "./scratch.ts";
import { testStep } from "./test-steps.ts";

/** Gives the test, and the programs that it starts, a data folder of their own. */
export function ownHome(): string {
  const home = scratch();
  vi.stubEnv("SAMOVAR_HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}

/** A flow that is not saved, in a folder with these files. */
export const placed = (flow: Flow, files: Files = {}) => ({ flow, file: join(scratch(files), "test.transform.yaml") });

/** A flow file in a folder with these files. */
export const saved = (text: string, files: Files = {}, name = "test.transform.yaml") =>
  loadFlow(join(scratch({ ...files, [name]: text }), name));

/** Reads `orders.csv`, sets bad rows aside, and appends the others to `out.csv`. */
export const ordersFlow = `samovar: 1
name: orders
steps:
  - name: Read
    type: text-file-input
    file: orders.csv
    fields: [{ name: id, type: integer }, { name: price, type: decimal }, { name: note }]
    onError: set-aside
  - { name: Write, type: text-file-output, file: out.csv, append: true, guardFormulas: false }
hops:
  - { from: Read, to: Write }
`;

export const dirtyOrders = {
  "orders.csv": 'id,price,note\n1,2.50,a\n2,"1.204,50",=1+1\nthree,4,c\n4,"7,25",<b>\n5,6,e\n',
};

export const testSource = (read: Runner["read"], fields: Field[] = []) =>
  testStep({ kind: "source", fields, open: () => ({ read }) }, { inputs: [] });
