// The steps and entries that run other flows, or hand them rows and variables.
import { findField } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { byName } from "../../../../shared/names.ts";
import { endsOf } from "../../../runtime/nesting/plan-child.ts";
import { MOST_ARGUMENTS } from "../../../sdk/environment/environment.ts";
import type transformationEntry from "../../../library/entries/flows/transformation.ts";
import type filesFromResultStep from "../../../library/steps/flow/files-from-result.ts";
import type injectMetadataStep from "../../../library/steps/flow/inject-metadata.ts";
import type rowsFromParentStep from "../../../library/steps/flow/rows-from-parent.ts";
import type rowsFromResultStep from "../../../library/steps/flow/rows-from-result.ts";
import type rowsToResultStep from "../../../library/steps/flow/rows-to-result.ts";
import type runFlowStep from "../../../library/steps/flow/run-flow.ts";
import type runProgramStep from "../../../library/steps/flow/run-program.ts";
import type setVariablesStep from "../../../library/steps/flow/set-variables.ts";
import type stepMetricsStep from "../../../library/steps/flow/step-metrics.ts";
import type subTransformationStep from "../../../library/steps/flow/sub-transformation.ts";
import type { Column } from "../columns.ts";
import { ALL, copied, derived, find, HERE, including, isOpen, isRest, made, unknown, unknownRows } from "../columns.ts";
import type { Rule, Rules, SettingsOf, Tracer } from "../tracer.ts";
import { FROM_CALLER } from "../tracer.ts";
import { fieldsCalled, given } from "./naming.ts";

type Types = {
  "files-from-result": typeof filesFromResultStep;
  "inject-metadata": typeof injectMetadataStep;
  "rows-from-parent": typeof rowsFromParentStep;
  "rows-from-result": typeof rowsFromResultStep;
  "rows-to-result": typeof rowsToResultStep;
  "run-flow": typeof runFlowStep;
  "run-program": typeof runProgramStep;
  "set-variables": typeof setVariablesStep;
  "step-metrics": typeof stepMetricsStep;
  "sub-transformation": typeof subTransformationStep;
};

/** A variable with this value stays as it is written. */
export const notKnown = (name: string) => `\${${name}}`;

const parametersOf = (parameters: { name: string; value?: string; field?: string }[]) =>
  byName(
    parameters.flatMap(({ name, value, field }) =>
      field ? [[name, notKnown(name)] as const] : value ? [[name, value] as const] : [],
    ),
  );

const fromCaller = (fields: { name: string }[]) =>
  including(
    unknownRows(FROM_CALLER),
    fields.map(({ name }) => name),
  );

const throughUnknownFlow = (tracer: Tracer) =>
  unknownRows(
    `The flow of "${tracer.step.name}" is not known`,
    ...Object.values(tracer.inputs)
      .flat()
      .map((column) => derived(ALL, column)),
  );

function renaming(columns: Column[], pairs: { field: string; to: string }[]): Column[] {
  const all = including(
    columns,
    pairs.flatMap(({ field }) => (isOpen(columns) ? field : [])),
  );
  const names = new Map(pairs.map(({ field, to }) => [findField(all, field), to]));
  return all.map((column, at) => (names.has(at) ? copied(names.get(at)!, column) : column));
}

async function subTransformation(settings: SettingsOf<Types["sub-transformation"]>, tracer: Tracer) {
  const { file, passParameters, renameIn, renameOut, inputStep, outputStep, moreInputs, moreOutputs } = settings;
  const child = await tracer.child({
    file,
    passParameters,
    parameters: byName(settings.parameters.map(({ name, value }) => [name, value])),
    feeds({ flow }) {
      // An output that the flow lacks is noted here, as a gap.
      endsOf(flow, "output", outputStep, moreOutputs);
      const ends = [...endsOf(flow, "input", inputStep, moreInputs)].filter(([port]) => tracer.inputs[port]);
      const renamed = (port: string) =>
        renaming(
          tracer.inputs[port],
          renameIn.filter(({ input = MAIN }) => input === port),
        );
      return new Map(ends.map(([port, { name }]) => [name, renamed(port)]));
    },
  });
  if (!child) return throughUnknownFlow(tracer);
  const isInner = ({ file: own }: { file: string }) => own !== tracer.place.file;
  const outputs = Array.from(endsOf(child.loaded.flow, "output", outputStep, moreOutputs), ([port, { name }]) => {
    const rows = child.steps.get(name)?.[MAIN];
    if (rows?.chosenBy.some(isInner)) tracer.choosesRows([]);
    const inside = (rows ? tracer.takeRows(rows) : []).map((column) =>
      column.steps.some(isInner) ? { ...column, steps: [...column.steps, HERE] } : column,
    );
    const back = renameIn.filter((each) => each.back).map(({ field, to }) => ({ field: to, to: field }));
    const out = renameOut
      .filter(({ output = MAIN, optional, field }) => output === port && (!optional || findField(inside, field) >= 0))
      .map(({ field, to }) => ({
        field: findField(inside, field) < 0 ? (back.find((each) => each.to === field)?.field ?? field) : field,
        to,
      }));
    return [port, renaming(inside, [...back, ...out])] as const;
  });
  return byName(outputs);
}

/** Result rows are fitted to listed fields by name or, if the names differ, by position. */
function fitted(columns: Column[], fields: { name: string }[]): Column[] {
  const hasNames = fields.every(({ name }) => findField(columns, name) >= 0);
  const doubt = "The rows do not have the listed fields, or theirs are not known yet";
  return fields.map(({ name }) =>
    hasNames
      ? copied(name, find(columns, name))
      : unknown(name, doubt, ...columns.map((column) => (isRest(column) ? derived(ALL, column) : column))),
  );
}

export const childRule: Rule<SettingsOf<typeof transformationEntry>> = async (settings, tracer) => {
  const { file, passParameters, argumentsFromRow, clearRows, forEachRow } = settings;
  const fromRow = Array.from({ length: MOST_ARGUMENTS }, (_, at) => notKnown(String(at + 1)));
  const child = await tracer.child({
    file,
    passParameters,
    parameters: parametersOf(settings.parameters),
    arguments: argumentsFromRow ? fromRow : settings.arguments.length > 0 ? settings.arguments : undefined,
    results: clearRows && !forEachRow ? undefined : tracer.results,
  });
  if (!child) tracer.leaveResult(tracer.rowsOf(throughUnknownFlow(tracer)));
  else if (child.result) tracer.leaveResult(child.result);
};

export const flowRules: Rules<Types> = {
  "sub-transformation": subTransformation,
  "rows-from-parent"({ fields, neededFirst }, tracer) {
    if (!tracer.inputs[MAIN]) return fromCaller(fields);
    const names = fields.map(({ name }) => name);
    const columns = including(tracer.input, names);
    const needed = names.map((name) => find(columns, name));
    const others = columns.filter((column) => !needed.includes(column)).sort((a, b) => (a.name < b.name ? -1 : 1));
    return neededFirst ? [...needed, ...others] : columns;
  },
  "rows-from-result": ({ fields }, tracer) => (tracer.results ? tracer.takeRows(tracer.results) : fromCaller(fields)),
  "rows-to-result": (_, tracer) => tracer.leaveResult(tracer.rows),
  "files-from-result": ({ kettleFields }) =>
    (kettleFields
      ? ["type", "filename", "path", "parentorigin", "origin", "comment", "timestamp"]
      : ["filename", "path"]
    ).map(made),
  "step-metrics": ({ fields }) => fields.map(({ name }) => made(name)),
  "set-variables"({ variables }, { environment }) {
    for (const { name, scope } of environment.parent ? variables : []) environment.set(name, notKnown(name), scope);
  },
  async "run-flow"(settings, tracer) {
    const { file, flowField, passParameters, rowFields, runFields, fileField } = settings;
    if (flowField) tracer.gap(`It runs the flow that the field ${flowField} names`);
    const child =
      file &&
      (await tracer.child({
        file,
        passParameters,
        parameters: parametersOf(settings.parameters),
        results: tracer.rows,
      }));
    tracer.choosesRows([]);
    return {
      [MAIN]: tracer.input,
      rows:
        child && child.result
          ? fitted(tracer.takeRows(child.result), rowFields)
          : including(
              throughUnknownFlow(tracer),
              rowFields.map(({ name }) => name),
            ).slice(1),
      runs: runFields.map(({ name }) => made(name)),
      files: [made(fileField)],
    };
  },
  async "inject-metadata"({ file, passParameters, dataStep, outputStep = "", fields, run }, tracer) {
    const { flow } = tracer.touch;
    const feeds = () => new Map(dataStep ? [[dataStep, tracer.inputs.data ?? []]] : []);
    const child = flow && (await tracer.child({ file, passParameters, flow, feeds }));
    if (run && !flow) tracer.gap("Its template is filled in from rows, so what that does is known once it has run");
    tracer.choosesRows(Object.values(tracer.inputs).flat());
    const rows = child?.steps.get(outputStep)?.[MAIN];
    const main = rows
      ? fitted(tracer.takeRows(rows), fields)
      : fields.map(({ name }) => find(throughUnknownFlow(tracer), name));
    return { [MAIN]: main, flow: [made("flow")] };
  },
  "run-program"({ programField, arguments: all, outputField, errorsField, statusField }, tracer) {
    const sent = fieldsCalled(tracer, programField, ...all.map(({ field }) => field));
    tracer.gap("It runs a program, which may read and write anything");
    return [
      ...tracer.input,
      ...given(outputField, errorsField, statusField).map((name) => unknown(name, "A program gives it", ...sent)),
    ];
  },
};
