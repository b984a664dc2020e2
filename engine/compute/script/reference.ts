import type { FunctionHelp } from "../../../shared/analysis.ts";
import { dateFunctions } from "./functions/dates.ts";
import { numberFunctions } from "./functions/numbers.ts";
import { rowFunctions } from "./functions/rows.ts";
import { surroundingFunctions } from "./functions/surroundings.ts";
import { textFunctions } from "./functions/text.ts";

export const builtIns = [
  ...rowFunctions,
  ...textFunctions,
  ...numberFunctions,
  ...dateFunctions,
  ...surroundingFunctions,
];

export const scriptFunctions: FunctionHelp[] = builtIns.map(({ name, signature, help, example }) => ({
  name,
  signature,
  help,
  example,
}));
