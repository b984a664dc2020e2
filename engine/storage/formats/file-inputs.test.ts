import { expect, test } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { runTestFlow } from "../../testing/run.ts";
import { flowFormat } from "./flow-format.ts";

test("a text input that an earlier version imported goes on reading every line as a row", async () => {
  const settings = { file: "a.csv", header: true, fields: [{ name: "item" }, { name: "n" }] };
  const stored = { ...emptyFlow("transformation", "a"), steps: [{ name: "a", type: "text-file-input", settings }] };
  const files = { "a.csv": "item,n\ntea,3\ncup,4\nTotal,7\n,\nitem,n\npot,1\n" };
  const { rows } = await runTestFlow(flowFormat.upgrade({ ...stored, imported: { from: "a.ktr" } }, 1, "a"), { files });
  expect(rows("a").join(" ")).toBe("tea,3 cup,4 Total,7 item,n pot,1");
});
