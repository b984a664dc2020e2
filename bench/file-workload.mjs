import { join } from "node:path";
import { sqlText } from "./harness.mjs";

/** DuckDB's call that reads a file with the given fields. */
export function readCsv(file, fields, options = "") {
  const columns = fields.map(([name, , , type]) => `${name}: '${type}'`).join(", ");
  return `read_csv(${sqlText(file)}, header = true, auto_detect = false, quote = '"', escape = '"', columns = {${columns}}${options})`;
}

/** Times a flow that writes NAME.csv beside DuckDB writing the rows of `select`, and checks that the two agree. */
export async function besideDuckDb(bench, { name, flow, data, select, args, settings = "", writing = "", check }) {
  const [written, expected] = [join(bench.out, `${name}.csv`), join(bench.out, "yardstick.csv")];
  const ours = await bench.samovar(bench.flow(`${name}.ktr`, flow), { data, args });
  const yardstick = await bench.duckdb(`${settings} COPY (${select}) TO ${sqlText(expected)} (HEADER${writing})`);
  await (check ?? bench.sameBytes)(written, expected);
  return { ours, yardstick };
}

/** Throws unless two CSV files have the same rows in any order, by their count and the sum of their hashes. */
export async function sameRows(bench, ours, theirs) {
  const summary = (file) =>
    `SELECT count(*), sum(hash(rows)) FROM read_csv(${sqlText(file)}, header = true, all_varchar = true, delim = ',', quote = '"', escape = '"') rows`;
  if ((await bench.query(`${summary(ours)} EXCEPT ${summary(theirs)}`)).length > 0)
    throw new Error("the rows differ from the yardstick's");
}
