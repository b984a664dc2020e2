import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import type { Step } from "../../../shared/flow.ts";
import { forgetSecrets, keepSecret } from "../../base/secrets.ts";
import { Batch } from "../../data/batch.ts";
import { valuesOf } from "../../data/column.ts";
import { Sources } from "../transformations/sources.ts";
import { errorHopRows } from "./error-hop.ts";
import { packedFailuresOf, packedRejection } from "./pack-failures.ts";
import { describeFailures } from "./rejections.ts";

afterEach(forgetSecrets);

test("failures are described a column at a time as they are one by one, and survive packing", () => {
  keepSecret("s3cret-word");
  const odd = [undefined, "", 'a"b', "a\\", "a\nb", "é", "\ud800", "x".repeat(81), "s3cret-word", "ftp://a:b@c"];
  const failure = fc.record({
    code: fc.constantFrom("A", "B"),
    reason: fc.constantFrom("is bad", "is not s3cret-word"),
    field: fc.constantFrom(undefined, "price"),
    detail: fc.constantFrom(undefined, "why"),
    message: fc.constantFrom(undefined, undefined, undefined, undefined, "Said so"),
    value: fc.oneof({ arbitrary: fc.constantFrom("n/a", "x".repeat(80)), weight: 4 }, fc.constantFrom(...odd)),
  });
  const ofRow = fc.oneof({ arbitrary: fc.tuple(failure), weight: 9 }, fc.tuple(failure, failure));
  fc.assert(
    fc.property(fc.array(ofRow, { minLength: 1, maxLength: 3 }), (failures) => {
      const batch = Batch.of([], new Float64Array(failures.length));
      const rejection = packedRejection(batch, structuredClone(packedFailuresOf({ batch, failures })));
      const [counts, descriptions, , codes] = errorHopRows(rejection, {} as Step, new Sources()).columns.map(valuesOf);
      expect(counts).toEqual(failures.map(({ length }) => length));
      expect(descriptions).toEqual(failures.map(describeFailures));
      expect(codes).toEqual(failures.map((each) => [...new Set(each.map(({ code }) => code))].join(", ")));
      expect(rejection.failures).toEqual(failures);
    }),
    { seed: 1, numRuns: 500 },
  );
});
