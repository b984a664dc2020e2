import { expect, test } from "vitest";
import { search } from "../renderer/controls/commands/search.ts";
import { stepTypes } from "../engine/sdk/catalog.ts";
import { kettleNamesOf } from "../engine/sdk/kettle-names.ts";
import { columnsNamedElsewhere } from "../renderer/forms/controls/list-shape.ts";
import { dimensionSettings } from "../engine/connectors/databases/changes/dimension-settings.ts";
import { describeSettings } from "../engine/sdk/parse-settings.ts";

test("each of Kettle's names finds its step or entry, and a label finds its own first", async () => {
  const types = (await stepTypes()).filter(({ hidden }) => !hidden).map((type) => ({ ...type, words: type.keywords }));
  const found = (kind, text) =>
    search(
      types.filter(({ flowKind }) => flowKind === kind),
      text,
    ).map(({ type }) => type);
  expect(found("transformation", "Merge rows (diff)")[0]).toBe("compare");
  expect(found("job", "Get a file with SFTP")[0]).toBe("download");
  for (const { flowKind, type, label } of types) {
    expect(found(flowKind, label)[0]).toBe(type);
    for (const name of kettleNamesOf(flowKind, type)) expect(found(flowKind, name).slice(0, 3), name).toContain(type);
  }
});

test("a dimension's keys and own columns are not free to be matched as attributes", () => {
  const settings = {
    keys: [{ field: "code" }, { field: "a", column: "b" }],
    keyColumn: "id",
    columns: [{ field: "city" }],
  };
  expect(columnsNamedElsewhere(describeSettings(dimensionSettings), settings, ["columns"])).toEqual([
    "code",
    "b",
    "id",
    "version",
    "date_from",
    "date_to",
  ]);
});
