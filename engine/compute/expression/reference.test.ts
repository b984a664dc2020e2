import { expect, test } from "vitest";
import { functions } from "./reference.ts";
import { valueOf } from "../../testing/expression.ts";

test.each([...functions])("the example of %s holds", (_, { example: [expression, value] }) => {
  expect(valueOf(expression)).toEqual(value);
});
