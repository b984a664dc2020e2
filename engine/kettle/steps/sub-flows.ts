import { MAIN } from "../../../shared/flow.ts";
import { fileOf } from "../entries/children.ts";
import { named } from "../expressions/formulas.ts";
import type { Mappings, StepMapping } from "../mapping/mapping.ts";
import { textIf } from "../settings/record-steps.ts";
import { declaredField, numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const connectorsOf = (path: XmlNode) =>
  path.all("connector").flatMap((connector) => {
    const [field, to] = [connector.text("parent"), connector.text("child")];
    return field && to ? [{ field, to }] : [];
  });

/** A mapping's paths in or out. Each names the step that rows come from and the step that they go to. */
function pathsOf(node: XmlNode, side: "input" | "output") {
  const paths = node.all(`mappings/${side}/mapping`);
  const main = paths.find((path) => path.flag("main_path")) ?? paths[0];
  return paths.map((path) => {
    const ends = [path.text("input_step", "input_transform"), path.text("output_step", "output_transform")];
    const [outer, inner] = side === "input" ? ends : ends.toReversed();
    return { path, outer, inner, port: path === main ? undefined : inner, isMain: path === main };
  });
}

const Mapping: StepMapping = (node, context) => {
  const [inputs, outputs] = [pathsOf(node, "input"), pathsOf(node, "output")];
  if (!node.child("mappings")) context.unsupported("Its fields are mapped in the way of Kettle 2");
  if ([...inputs, ...outputs].some(({ isMain, inner, outer }) => !isMain && !(inner && outer)))
    context.unsupported("A second input or output does not name the steps at both its ends");
  const inherits = node.flag("mappings/parameters/inherit_all_vars", true);
  if (!inherits)
    context.differs("The flow that it runs sees this one's variables, where in Kettle it sees only those listed");
  const portsOf = (paths: typeof inputs) =>
    Object.fromEntries(paths.flatMap(({ outer, port }) => (outer && port ? [[outer, port]] : [])));
  const settings = {
    file: fileOf(node, context.dialect === "hop" ? ".hpl" : ".ktr", context),
    renameIn: inputs.flatMap(({ path, port }) =>
      connectorsOf(path).map((rename) => ({ ...rename, back: path.flag("rename_on_output"), input: port })),
    ),
    renameOut: outputs.flatMap(({ path, port }) =>
      connectorsOf(path).map((rename) => ({ ...rename, output: port, optional: true })),
    ),
    parameters: named(node, "mappings/parameters/variablemapping", "variable").map(({ name, item }) => ({
      name,
      value: item.text("input"),
    })),
    passParameters: inherits,
    inputStep: inputs.find(({ isMain }) => isMain)?.inner,
    outputStep: outputs.find(({ isMain }) => isMain)?.inner,
    moreInputs: [...new Set(inputs.flatMap(({ port }) => port ?? []))],
    moreOutputs: [...new Set(outputs.flatMap(({ port }) => port ?? []))],
  };
  return { type: "sub-transformation", settings, inputs: portsOf(inputs), outputs: portsOf(outputs) };
};

/** In the order of Kettle's fields. */
const runFacts = {
  time: "milliseconds",
  result: "success",
  errors: "errors",
  lines_read: "read",
  lines_written: "written",
  lines_input: "input",
  lines_output: "output",
  lines_rejected: "rejected",
  lines_updated: "updated",
  lines_deleted: "zero",
  files_retrieved: "zero",
  exit_status: "exitStatus",
  log_text: "log",
  log_channelid: "id",
};

const executor =
  (ending: string): StepMapping =>
  (node, context) => {
    const target = (tag: string) => node.text(`${tag}_step`, `${tag}_transform`);
    const targets = {
      runs: target("execution_result_target"),
      rows: target("result_rows_target"),
      files: target("result_files_target"),
      [MAIN]: target("executors_output"),
    };
    const portsTo = (step: string) => Object.entries(targets).flatMap(([port, name]) => (name === step ? [port] : []));
    if (node.text("execution_lines_deleted_field", "execution_files_retrieved_field") && targets.runs)
      context.differs("Deleted rows and retrieved files are not counted: their fields are 0");
    // Kettle groups by size if there is one, or else by field, or else by time.
    const size = numberOrVariable(node, "group_size");
    const hasSize = typeof size === "string" || (size ?? -1) >= 0;
    const groupField = hasSize ? undefined : node.text("group_field");
    const flowField = textIf(node, "filenameInField", "filenameField");
    if (flowField) node.ignore("filename", "run_configuration");
    const settings = {
      file: flowField ? undefined : fileOf(node, ending, context),
      flowField,
      parameters: ["variablemapping", "variable_mapping"]
        .flatMap((tag) => named(node, `parameters/${tag}`, "variable"))
        .map(({ name, item }) => ({
          name,
          value: item.text("input"),
          field: item.text("field"),
        })),
      passParameters: node.flag(["parameters/inherit_all_vars", "inherit_all_vars"], true),
      rowsPerRun: hasSize ? size : 0,
      groupField,
      groupMilliseconds: hasSize || groupField ? undefined : numberOrVariable(node, "group_time") || undefined,
      rowFields: targets.rows ? node.all("result_rows_field").map(declaredField) : [],
      ifItFails: "report",
      runFields: Object.entries(runFacts).flatMap(([tag, value]) => {
        const name = targets.runs && node.text(`execution_${tag}_field`);
        return name ? [{ name, value }] : [];
      }),
      fileField: node.text("result_files_file_name_field"),
    };
    const outputs = context.next.map((step) => [step, portsTo(step).length > 0 ? portsTo(step) : null]);
    return { type: "run-flow", settings, outputs: Object.fromEntries(outputs) };
  };

export default {
  Mapping,
  SimpleMapping: Mapping,
  MultiMapping: Mapping,
  MappingInput: (node) => ({
    type: "rows-from-parent",
    settings: {
      fields: node.all("fields/field").map(declaredField),
      neededFirst: node.flag("fields/select_unspecified"),
    },
  }),
  MappingOutput: () => ({ type: "rows-to-parent", settings: {} }),
  TransExecutor: executor(".ktr"),
  PipelineExecutor: executor(".hpl"),
  JobExecutor: executor(".kjb"),
  WorkflowExecutor: executor(".hwf"),
} satisfies Mappings;
