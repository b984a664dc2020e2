import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runFolder } from "../../storage/history/folder.ts";
import { readRecord } from "../../storage/history/records.ts";
import { ownHome, placed } from "../../testing/runs.ts";
import { flowOf } from "../../testing/test-steps.ts";
import { createHost } from "./host.ts";
import { trust } from "../../storage/user/trust.ts";

test.skipIf(process.platform === "win32")("a run needs trust, and Stop ends one that does not listen", async () => {
  ownHome();
  const { api, close } = createHost();
  onTestFinished(close);
  const document = placed(flowOf({ Rows: { type: "generate-rows", settings: { endless: true } } }));
  await expect(api.startRun(document, {})).rejects.toThrow("not trusted");
  trust(document.file);
  const { id } = await api.startRun(document, {});
  const messages = async () => (await api.readLog(id, {}, 0, 10)).lines.map(({ message }) => message);
  process.kill(JSON.parse(readFileSync(join(runFolder(id), "run.json"), "utf8")).process, "SIGSTOP");
  await api.stopRun(id);
  expect(readRecord(id).state).toBe("stopped");
  expect((await messages()).at(-1)).toContain("its process was ended");
});
