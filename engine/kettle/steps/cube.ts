import { filePath } from "../mapping/files.ts";
import type { Mappings } from "../mapping/mapping.ts";
import { numberOrVariable } from "../mapping/values.ts";

export default {
  CubeInput: (node, context) => ({
    type: "cube-input",
    settings: {
      file: filePath(node.text("file/name"), context),
      limit: numberOrVariable(node, "limit") || undefined,
      resultFiles: node.flag("addfilenameresult"),
    },
  }),
  CubeOutput: (node, context) => ({
    type: "cube-output",
    settings: {
      file: filePath(node.text("file/name"), context),
      resultFiles: node.flag("file/add_to_result_filenames"),
      evenIfEmpty: !node.flag("file/do_not_open_newfile_init"),
    },
  }),
} satisfies Mappings;
