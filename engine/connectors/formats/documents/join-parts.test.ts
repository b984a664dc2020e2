import fc from "fast-check";
import { expect, test } from "vitest";
import { slicesToStrings, stringsToSlices } from "../../../data/slices.ts";
import { joinParts } from "./join-parts.ts";
import { markTable } from "../text/marks.ts";

test("parts are joined as strings would be, however much rewriting adds", () => {
  const text = fc.option(fc.string({ unit: fc.constantFrom("a", "é", "&", "b".repeat(70)) }));
  const spell = (value) => `<${value.replaceAll("&", "&amp;".repeat(9))}>`;
  fc.assert(
    fc.property(fc.array(text), fc.string({ unit: "binary", maxLength: 20, size: "max" }), (values, mark) => {
      const rewrite = { table: markTable([...Buffer.from("&")]), spell };
      const part = { opening: "<", texts: stringsToSlices(values), closing: ">", nothing: "none", rewrite };
      expect(slicesToStrings(joinParts(values.length, [part, { opening: mark }, part]))).toEqual(
        values.map((value) => (value === null ? `none${mark}none` : `${spell(value)}${mark}${spell(value)}`)),
      );
    }),
  );
});
