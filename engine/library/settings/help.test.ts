import { expect, test } from "vitest";
import { explanationOf } from "../../app/reference/settings-table.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import { builtIns } from "../../testing/setting-groups.ts";

const wordsOf = (text = "") => text.toLowerCase().match(/\w+/g) ?? [];

function onlyLabelled({ properties = {}, items }, before = "") {
  const own = Object.entries(properties).flatMap(([key, schema]) => {
    const label = new Set([...wordsOf(schema.title), "a", "an", "the"]);
    const saysMore = wordsOf(explanationOf(schema)).some((word) => !label.has(word));
    return [...(saysMore ? [] : [`${before}${key} (${schema.title})`]), ...onlyLabelled(schema, `${before}${key}.`)];
  });
  return [...own, ...(items ? onlyLabelled(items, before) : [])];
}

test("the reference says more of each built-in setting than its label", () => {
  const bare = builtIns.flatMap(({ kind, type, definition }) =>
    onlyLabelled(describeSettings(definition.settings)).map((setting) => `${kind} ${type}: ${setting}`),
  );
  expect(bare.join("\n"), "Give these settings a description").toBe("");
});
