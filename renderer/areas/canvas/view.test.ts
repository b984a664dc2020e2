import { expect, test } from "vitest";
import { visibleMiddle } from "./view.ts";

test("a step has a place to go before the canvas is shown", () => {
  expect(visibleMiddle()).toEqual({ x: expect.any(Number), y: expect.any(Number) });
});
