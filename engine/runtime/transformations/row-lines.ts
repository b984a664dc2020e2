import type { Field } from "../../../shared/fields.ts";
import type { Batch } from "../../data/batch.ts";
import { batchToJson } from "../../data/json.ts";
import type { Logger } from "../../base/logger.ts";

/** At Row level, writes a line for each row that leaves a step by an output. */
export function logRows(log: Logger, step: string, port: string, batch: Batch, fields: Field[]): void {
  if (!log.keeps("row")) return;
  const stepLog = log.forStep(step);
  for (const row of batchToJson(batch, fields))
    stepLog.write("row", `${port}: ${fields.map(({ name }, at) => `${name}=${JSON.stringify(row[at])}`).join(", ")}`);
}
