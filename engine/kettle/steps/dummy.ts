import type { Mappings } from "../mapping/mapping.ts";

export default {
  Dummy: () => ({ type: "dummy", settings: {} }),
  Append: (node) => ({
    type: "dummy",
    settings: {},
    order: [node.text("head_name") ?? "", node.text("tail_name") ?? ""],
  }),
} satisfies Mappings;
