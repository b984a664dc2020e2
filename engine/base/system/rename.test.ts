import { expect, test, vi } from "vitest";
import { renamePatiently } from "./rename.ts";

const failingOnce = (code) =>
  vi.fn().mockImplementationOnce(() => {
    throw Object.assign(new Error(code), { code });
  });

test("a file that is held for a moment is waited for on Windows, and no other refusal is", () => {
  const held = failingOnce("EPERM");
  renamePatiently("draft", "file", held, "win32");
  expect(held).toHaveBeenCalledTimes(2);
  expect(() => renamePatiently("draft", "file", failingOnce("ENOENT"), "win32")).toThrow("ENOENT");
  expect(() => renamePatiently("draft", "file", failingOnce("EPERM"), "linux")).toThrow("EPERM");
});
