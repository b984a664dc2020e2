import type { Settings } from "../../../shared/flow.ts";
import { fileOf } from "../entries/children.ts";
import { isKnownKey } from "../injection/keys.ts";
import { findName } from "../../../shared/names.ts";
import { localPath } from "../mapping/files.ts";
import type { Mappings, StepMapping } from "../mapping/mapping.ts";
import { declaredField, fieldType } from "../mapping/values.ts";

const MetaInject: StepMapping = (node, context) => {
  const isHop = context.dialect === "hop";
  const previous = (name = "") => findName(context.previous, name);
  const dataStep = node.text("stream_target_step", "stream_target_transform");
  const streamed = previous(node.text("stream_source_step", "stream_source_transform"));
  const dataSource = dataStep && streamed;
  // The step's own inputs have these names.
  const inputOf = (step: string) => (step === dataSource ? "data" : /^(main|data)$/.test(step) ? `${step} rows` : step);
  const injections = node.all("mappings/mapping").flatMap((mapping): Settings[] => {
    mapping.ignore("target_detail");
    const step = mapping.text("target_step_name", "target_transform_name");
    const setting = mapping.text("target_attribute_key") ?? "";
    const [source, field] = [mapping.text("source_step", "source_transform"), mapping.text("source_field")];
    if (!isKnownKey(setting, context.dialect)) context.unsupported(`The injection key ${setting} is not supported`);
    if (source === undefined) return [{ step, setting, value: field ?? "" }];
    const from = previous(source);
    if (from !== undefined && from !== dataSource) return [{ step, setting, field, input: inputOf(from) }];
    context.differs(`${setting} of "${step}" is not set, as no settings arrive from "${source}"`);
    return [];
  });
  const fields = node.all("source_output_fields/source_output_field").map((field) => {
    field.ignore("source_output_field_length", "source_output_field_precision");
    const type = fieldType(field.text("source_output_field_type")) ?? "text";
    return { name: field.text("source_output_field_name"), type };
  });
  const outputStep = node.text("source_step", "source_transform");
  const givesRows = outputStep !== undefined && context.next.length > 0;
  if (givesRows && fields.length === 0) context.unsupported(`The fields that "${outputStep}" gives are not listed`);
  const target = localPath(node.text("target_file"), context);
  const saveAs = target && `${target.replace(/\.(ktr|hpl)$/i, "")}.transform.yaml`;
  if (saveAs) context.differs(`The resulting flow is saved in Samovar's format, as ${saveAs}`);
  node.ignore("run_configuration", "trans_object_id");
  const mayBeEmpty = node.flag("allow_empty_stream_on_execution");
  const settings = {
    file: fileOf(node, isHop ? ".hpl" : ".ktr", context),
    injections,
    outputStep: givesRows ? outputStep : undefined,
    fields,
    dataStep: dataSource && dataStep,
    moreInputs: context.previous.filter((step) => step !== dataSource).map(inputOf),
    ifNoRows: !isHop ? "keep" : mayBeEmpty ? "skip-if-all" : "skip",
    run: !node.flag("no_execution"),
    saveAs,
    byKeys: true,
  };
  const inputs = Object.fromEntries(context.previous.map((step) => [step, inputOf(step)]));
  return { type: "inject-metadata", settings, inputs };
};

export default {
  MetaInject,
  Injector: (node) => ({ type: "rows-from-parent", settings: { fields: node.all("fields/field").map(declaredField) } }),
} satisfies Mappings;
