import { runInNewContext } from "node:vm";
import { expect, test, vi } from "vitest";
import { exampleIn } from "../engine/testing/manual.ts";
import { Badges, registerBadge } from "../renderer/state/window/badges.tsx";

vi.stubGlobal("navigator", { userAgent: "Windows" });
const { contextItems, registerCommands } = await import("../renderer/controls/commands/registry.ts");

test("the manual's example adds a command to a step's menu, and a mark to each step", () => {
  const given = { registerCommands, registerBadge, hasOneStep: () => true, pin: vi.fn(), PinMark: () => null };
  runInNewContext(exampleIn("designing.md", "registerBadge"), given);
  contextItems("step")
    .find(({ label }) => label === "Pin")
    .run();
  expect(given.pin).toHaveBeenCalledOnce();
  expect(Badges({ place: "step", of: {} }).map(({ type }) => type)).toContain(given.PinMark);
});
