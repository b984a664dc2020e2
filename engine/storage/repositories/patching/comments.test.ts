import fc from "fast-check";
import { expect, test } from "vitest";
import { withCommentsOf } from "./comments.ts";
import { formatFlow, parseFlow } from "../flow-file.ts";

const earlier = `# Loads the orders

samovar: 1
name: a
steps:
  # The nightly export
  - name: Read
    type: text-file-input
    file: "a # b.csv" # from the shop
    # Never a comma
    separator: ;
  - name: Script # slow
    type: javascript
    script: |
      # not a comment
      x = 1
  # Only the paid ones
  - { name: Keep, type: filter }
hops:
  - { from: Read, to: Script } # all rows
# The end
`;

function saved(edit, from = earlier) {
  const { flow } = parseFlow(from, "a.transform.yaml");
  edit(flow);
  return { plain: formatFlow(flow), text: withCommentsOf(Buffer.from(from), formatFlow(flow)) };
}

test("comments follow steps that are moved or renamed, and outlive a setting that is removed", () => {
  const { text } = saved(
    ({ steps }) => {
      delete steps[0].settings.separator;
      steps[2].name = "Paid";
      steps.reverse();
    },
    earlier.replaceAll("\n", "\r\n"),
  );
  expect(text).toBe(`# Loads the orders

samovar: 1
name: a
steps:
  # Only the paid ones
  - name: Paid
    type: filter
  - name: Script # slow
    type: javascript
    script: |
      # not a comment
      x = 1
  # The nightly export
  # Never a comma
  - name: Read
    type: text-file-input
    file: "a # b.csv" # from the shop
hops:
  - { from: Read, to: Script } # all rows
# The end
`);
});

test("whatever the settings become, every comment is kept once and changes no value", () => {
  const pieces = fc.constantFrom("\n", " ", "#", "\u0007", '"', "a line of some forty characters, or more");
  const texts = fc.array(pieces, { maxLength: 6 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(texts, texts, fc.boolean(), (file, script, short) => {
      const { text, plain } = saved((flow) => {
        flow.steps[0].settings.file = file;
        flow.steps[1].settings.script = script;
        if (short) Object.assign(flow, { steps: flow.steps.slice(0, 2), hops: [] });
      });
      expect(parseFlow(text, "a.yaml").flow).toEqual(parseFlow(plain, "a.yaml").flow);
      for (const word of ["Loads", "nightly", "shop", "Never", "slow", "paid", "all rows", "The end"])
        expect(text.split(word)).toHaveLength(2);
    }),
    { numRuns: 60 },
  );
});

test("a comment follows a parameter that is renamed", () => {
  const earlier = "parameters:\n  A: { default: a }\n  # The day\n  DAY: { default: b }\n";
  const renamed = "parameters:\n  A: { default: a }\n  DATE: { default: b }\n";
  expect(withCommentsOf(Buffer.from(earlier), renamed)).toBe(earlier.replace("DAY", "DATE"));
});
