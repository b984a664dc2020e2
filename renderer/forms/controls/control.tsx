import type { ComponentType } from "react";
import type { Control as ControlName } from "../../../shared/settings.ts";
import type { ControlProps } from "../model/form-context.ts";
import { CodeControl } from "./code-control.tsx";
import { ColumnControl, ConnectionControl, RecordPathControl, TableControl } from "./database-controls.tsx";
import { ParameterControl, SheetControl, TemplateSettingControl, TemplateStepControl } from "./file-part-controls.tsx";
import { MaskControl } from "./mask-control.tsx";
import { FieldControl, NewFieldControl, OutputFieldControl, StepControl } from "./name-controls.tsx";
import { PathControl } from "./path-control.tsx";
import { ChoiceControl, FlagControl, LongTextControl, NumberControl, PasswordControl } from "./plain-controls.tsx";
import { RegexControl } from "./regex-control.tsx";
import { TextSetting } from "./text-setting.tsx";
import { isNumber } from "../model/numbers.ts";

const controls: Record<Exclude<ControlName, "column-mapping" | "rows">, ComponentType<ControlProps>> = {
  field: FieldControl,
  "new-field": NewFieldControl,
  "output-field": OutputFieldControl,
  expression: CodeControl,
  sql: CodeControl,
  script: CodeControl,
  regex: RegexControl,
  mask: MaskControl,
  "long-text": LongTextControl,
  file: PathControl,
  "output-file": PathControl,
  folder: PathControl,
  flow: PathControl,
  parameter: ParameterControl,
  "template-step": TemplateStepControl,
  "template-setting": TemplateSettingControl,
  sheet: SheetControl,
  step: StepControl,
  connection: ConnectionControl,
  table: TableControl,
  column: ColumnControl,
  "record-path": RecordPathControl,
  password: PasswordControl,
};

/** The control of one value that is neither a list nor a group. */
export function Control(props: ControlProps) {
  const { control, type, enum: choices } = props.schema;
  const Rich = control && controls[control as keyof typeof controls];
  if (Rich) return <Rich {...props} />;
  if (choices) return <ChoiceControl {...props} />;
  if (type === "boolean") return <FlagControl {...props} />;
  return isNumber(props.schema) ? <NumberControl {...props} /> : <TextSetting control={props} />;
}
