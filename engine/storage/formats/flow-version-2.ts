import type { Flow, Settings } from "../../../shared/flow.ts";
import { withKettleJobSettings } from "./kettle-job-settings.ts";

const keptParts = ({ splitRows }: Settings): Settings => (splitRows ? { oldParts: "keep" } : {});

/**
 * By type of step or entry, the settings under which an imported flow keeps Kettle's behaviour where version 2 has a
 * stricter default. A setting that the file has stays as it is.
 */
const kettleSettings: Record<string, (settings: Settings) => Settings> = {
  "table-output": ({ columns, existingRows = "keep" }) => ({
    ...(columns ? {} : { missingFields: "allow" }),
    ...(existingRows === "keep" ? {} : { ifNoRows: "empty" }),
  }),
  "insert-update": () => ({ nullKeys: "never", similarKeys: "same" }),
  update: () => ({ nullKeys: "never", similarKeys: "same" }),
  delete: () => ({ nullKeys: "never", similarKeys: "same" }),
  "synchronize-table": () => ({ nullKeys: "never", similarKeys: "same", whenMissing: "fail", whenPresent: "insert" }),
  dimension: ({ mode }) =>
    mode === "look-up" ? {} : { lateRows: "as-they-come", nullKeys: "match", similarKeys: "same" },
  "surrogate-key": () => ({ similarKeys: "same" }),
  "database-lookup": () => ({ similarKeys: "same" }),
  "json-input": () => ({ repeats: "last" }),
  "xml-input": () => ({ repeats: "first" }),
  pivot: () => ({ repeats: "last", otherKeys: "ignore" }),
  http: ({ method }) => (method === "POST" ? { postRedirect: "fetch" } : {}),
  "text-file-output": (settings) => ({
    guardFormulas: false,
    ...(settings.fields ? { kettleFields: true } : {}),
    ...(settings.append ? { appendBy: "position" } : {}),
    ...keptParts(settings),
  }),
  "excel-output": (settings) => ({
    microseconds: "drop",
    ...(settings.existing === "append" || settings.template ? { appendBy: "position" } : {}),
    ...keptParts(settings),
  }),
  "json-output": keptParts,
  "xml-output": keptParts,
  "text-file-input": () => ({ totals: "keep", otherTables: "rows", emptyRows: "skip", keepFormulas: true }),
  "excel-input": () => ({
    totals: "keep",
    otherTables: "rows",
    emptyRows: "skip",
    bareNumbers: true,
    mergedCells: "first",
  }),
};

function withKettleSettings(flow: Flow): Flow {
  if (!flow.imported) return flow;
  const steps = flow.steps.map((step) =>
    Object.hasOwn(kettleSettings, step.type)
      ? { ...step, settings: { ...kettleSettings[step.type](step.settings), ...step.settings } }
      : step,
  );
  return flow.kind === "job" ? withKettleJobSettings({ ...flow, steps }) : { ...flow, steps };
}

/** In version 1, `defaultMasks: kettle` stood for all of Kettle's conversion rules, and for its dialect of scripts. */
function withNamedRules(flow: Flow): Flow {
  if (flow.conventions?.defaultMasks !== "kettle") return flow;
  const { defaultMasks: _, ...others } = flow.conventions;
  const steps = flow.steps.map((step) =>
    step.type === "javascript"
      ? { ...step, settings: { ...step.settings, dialect: step.settings.dialect ?? "kettle" } }
      : step,
  );
  // Its decimals had no zeros at their end, which programs see in the rows that they are given.
  return { ...flow, conventions: { conversion: "kettle", decimalZeros: "by-step", ...others }, steps };
}

export const toVersion2 = (flow: Flow): Flow => withKettleSettings(withNamedRules(flow));
