import type { Mappings } from "../mapping/mapping.ts";
import { textIf } from "../settings/record-steps.ts";
import { numberOrVariable, withHexCharacters } from "../mapping/values.ts";

export default {
  Normaliser: (node) => ({
    type: "unpivot",
    settings: {
      keyField: node.text("typefield"),
      columns: node.all("fields/field").map((field) => ({
        field: field.text("name"),
        key: field.text("value") ?? "",
        into: field.text("norm"),
      })),
    },
  }),
  Flattener: (node) => ({
    type: "flatten",
    settings: { field: node.text("field_name"), into: node.all("fields/field").map((field) => field.text("name")) },
  }),
  SplitFieldToRows3: (node) => ({
    type: "split-to-rows",
    settings: {
      field: node.text("splitfield"),
      separator: withHexCharacters(node.text("delimiter") ?? ""),
      isPattern: node.flag("delimiter_is_regex"),
      partField: node.text("newfield"),
      numberField: textIf(node, "rownum", "rownum_field"),
      countOn: node.flag("rownum") && !node.flag("resetrownumber"),
    },
  }),
  CloneRow: (node) => ({
    type: "clone-rows",
    settings: {
      clones: node.flag("nrcloneinfield") ? undefined : (numberOrVariable(node, "nrclones") ?? 0),
      clonesField: textIf(node, "nrcloneinfield", "nrclonefield"),
      flagField: textIf(node, "addcloneflag", "cloneflagfield"),
      numberField: textIf(node, "addclonenum", "clonenumfield"),
    },
  }),
  SampleRows: (node) => ({
    type: "sample",
    settings: { keep: "numbers", numbers: node.text("linesrange"), numberField: node.text("linenumfield") },
  }),
  ReservoirSampling(node) {
    const rows = numberOrVariable(node, "reservoir_sampling/sample_size") ?? 100;
    if (rows === 0) return { type: "dummy", settings: {} };
    const seed = numberOrVariable(node, "reservoir_sampling/seed");
    const settings = { keep: "random", rows: Number(rows) < 0 ? 0 : rows, seed, likeKettle: true };
    return { type: "sample", settings };
  },
  DetectEmptyStream: () => ({ type: "row-if-empty", settings: { dropRows: true } }),
} satisfies Mappings;
