import { named } from "../expressions/formulas.ts";
import type { Mappings } from "../mapping/mapping.ts";
import { withHexCharacters } from "../mapping/values.ts";

export default {
  ExecProcess(node) {
    const hasArguments = node.flag("argumentsInFields");
    const fields = hasArguments ? named(node, "argumentFields/argumentField", "argumentFieldName") : [];
    const settings = {
      programField: node.text("processfield"),
      splitProgram: !hasArguments,
      arguments: fields.map(({ name }) => ({ field: name })),
      outputField: node.text("resultfieldname") ?? "",
      errorsField: node.text("errorfieldname"),
      statusField: node.text("exitvaluefieldname"),
      anyStatus: !node.flag("failwhennotsuccess"),
      betweenLines: withHexCharacters(node.text("outputlinedelimiter") ?? ""),
    };
    return { type: "run-program", settings };
  },
} satisfies Mappings;
