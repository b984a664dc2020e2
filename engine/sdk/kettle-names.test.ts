import { expect, test } from "vitest";
import { search } from "../../renderer/controls/commands/search.ts";
import { stepTypes } from "./catalog.ts";
import { kettleNamesOf } from "./kettle-names.ts";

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
