import type { StepType } from "../../shared/analysis.ts";
import type { FlowKind } from "../../shared/flow.ts";

const words = (text: string) => text.trim().split(/\s+/);

/** The types that people's flows use most, the commonest first. Each leads its group in the palette. */
const commonest: Record<FlowKind, string[]> = {
  transformation: words(`
    text-file-input table-input excel-input json-input xml-input data-grid generate-rows
    table-output text-file-output excel-output json-output xml-output
    select-fields filter formula sort group-by javascript sequence map-values unique fill-nulls switch split-field
    unpivot pivot split-to-rows regex
    lookup join compare
    insert-update database-lookup execute-sql update delete dimension surrogate-key database-join
    list-files rest
    dummy set-variables write-to-log rows-to-result rows-from-result abort sub-transformation run-flow`),
  job: words(`
    start success abort set-variables write-to-log wait
    transformation job shell
    sql mail evaluate files-exist
    copy-files move-files delete-files zip create-folder`),
};

export function commonestFirst(types: StepType[]): StepType[] {
  const rank = ({ flowKind, type }: StepType) => commonest[flowKind].indexOf(type) + 1 || types.length;
  return types.toSorted((one, other) => rank(one) - rank(other) || one.label.localeCompare(other.label));
}
