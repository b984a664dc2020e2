import { expect, onTestFinished, test, vi } from "vitest";
import { readRecord } from "../../storage/history/records.ts";
import { ownHome, placed } from "../../testing/runs.ts";
import { flowOf } from "../../testing/test-steps.ts";
import { createHost } from "./host.ts";
import { trust } from "../../storage/user/trust.ts";
import { setTimeout } from "node:timers/promises";

test.skipIf(process.platform === "win32")("a run needs trust, and Stop ends one that does not listen", async () => {
  ownHome();
  const { api, close } = createHost();
  onTestFinished(close);
  const document = placed(
    flowOf(
      {
        Rows: { type: "generate-rows", settings: { count: 1, fields: [{ name: "text", value: "a".repeat(60) }] } },
        Say: { type: "write-to-log", settings: { message: "Here goes" } },
        Stuck: { type: "regex", settings: { field: "text", pattern: "(?:a+)+b", ignoreCase: true, result: "fits" } },
      },
      "Rows > Say > Stuck",
    ),
  );
  await expect(api.startRun(document, {})).rejects.toThrow("not trusted");
  trust(document.file);
  const { id } = await api.startRun(document, {});
  const messages = async () => (await api.readLog(id, {}, 0, 10)).lines.map(({ message }) => message);
  await vi.waitUntil(async () => (await messages()).join().includes("Here goes"), { timeout: 30_000 });
  await setTimeout(500);
  await api.stopRun(id);
  expect(readRecord(id).state).toBe("stopped");
  expect((await messages()).at(-1)).toContain("its process was ended");
});
