import fc from "fast-check";
import { expect, test } from "vitest";
import { connectChannel, encoded } from "./channel.ts";
import { MOST_MESSAGE_CHARACTERS } from "./codec.ts";

/** The far end of a connection that carries only UTF-8 text. */
function remote(functions) {
  const receivers = [];
  const end = (own) =>
    encoded({
      send: (text) => void receivers[1 - own](new TextDecoder().decode(new TextEncoder().encode(text))),
      listen: (receive) => (receivers[own] = receive),
    });
  connectChannel(end(0), functions);
  return connectChannel(end(1), {});
}

test("a missing argument stays missing, and null stays null", async () => {
  const { spell } = remote({ spell: (...values) => values.map(String) });
  expect(await spell(undefined, null, 0, undefined)).toEqual(["undefined", "null", "0", "undefined"]);
});

test("an error arrives with its message", async () => {
  await expect(remote({ fail: () => Promise.reject(new Error("No such file")) }).fail()).rejects.toThrow(
    "No such file",
  );
});

test("an error with no message is still an error", async () => {
  await expect(remote({ fail: () => Promise.reject(new Error()) }).fail()).rejects.toBeInstanceOf(Error);
});

test("any value comes back as it went", async () => {
  const { echo } = remote({ echo: (value) => value });
  const odd = { withBigInt: true, withDate: true, withMap: true, withSet: true, withTypedArray: true };
  await fc.assert(
    fc.asyncProperty(fc.anything(odd), async (value) => {
      expect(await echo(value)).toEqual(value);
    }),
    { seed: 1, numRuns: 300 },
  );
  const values = [2n ** 64n, NaN, -Infinity, -0, "\ud800", "\0"];
  expect(await echo(values)).toEqual(values);
});

test("a key called __proto__ is kept, an instance arrives as its data, and bytes bring no others", async () => {
  const { echo } = remote({ echo: (value) => value });
  expect(Object.entries(await echo(JSON.parse('{"__proto__": [1, 2]}')))).toEqual([["__proto__", [1, 2]]]);
  class Point {
    x = 1n;
  }
  expect(await echo(new Point())).toStrictEqual({ x: 1n });
  const bytes = await echo(new Uint8Array([1, 2, 3]).subarray(1, 2));
  expect([...new Uint8Array(bytes.buffer)]).toEqual([2]);
});

test("what cannot be sent fails its own call, and the next is answered", async () => {
  const huge = "x".repeat(MOST_MESSAGE_CHARACTERS);
  const far = remote({ code: () => ({ run() {} }), huge: () => huge, fail: () => Promise.reject(huge), one: () => 1 });
  await expect(far.code()).rejects.toThrow("function");
  await expect(far.huge()).rejects.toThrow("too large");
  await expect(far.one(huge)).rejects.toThrow("too large");
  await expect(far.fail()).rejects.toThrow("xxx");
  expect(await far.one()).toBe(1);
});
