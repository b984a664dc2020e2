import { expect, test } from "vitest";
import { refuseBombs } from "./zip.ts";

async function unpackedMegabytes(growth) {
  const megabyte = Buffer.alloc(2 ** 20);
  let count = 0;
  for await (const _ of refuseBombs(Array(1000).fill(megabyte), () => ((count + 1) * megabyte.length) / growth))
    count++;
  return count;
}

test("a stream is refused only when it is both large and out of proportion", async () => {
  expect(await unpackedMegabytes(400)).toBe(1000);
  await expect(unpackedMegabytes(1000)).rejects.toThrow("over 128 MB and over 500 times its size");
});
