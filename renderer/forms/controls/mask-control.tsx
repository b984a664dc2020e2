import { useCallback, useState } from "react";
import type { Field, FieldType, JsonValue } from "../../../shared/fields.ts";
import { fieldTypes, isNumeric, isTemporal } from "../../../shared/fields.ts";
import { valueAt } from "../../../shared/setting-paths.ts";
import { host } from "../../host.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import type { ControlProps } from "../model/form-context.ts";
import { asText, incomingFields, textBeside, useForm } from "../model/form-context.ts";
import { asSettings } from "../model/schema.ts";
import { TextSetting } from "./text-setting.tsx";

const numberMasks = ["0", "#,##0", "0.00", "#,##0.00", "#,##0.00;(#,##0.00)", "000000", "0.0%", "0.###E0"];
const dateMasks = ["yyyy-MM-dd", "dd/MM/yyyy", "MM/dd/yyyy", "dd.MM.yyyy", "yyyyMMdd", "d MMM yyyy"];
const timeMasks = ["yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd'T'HH:mm:ss.SSS", "dd/MM/yyyy HH:mm", "MM/dd/yyyy h:mm a"];

const examples: Partial<Record<FieldType, [value: JsonValue, masks: string[]]>> = {
  integer: [1234567, numberMasks],
  decimal: ["1234.5", numberMasks],
  float: [1234.5, numberMasks],
  date: ["2024-03-29", dateMasks],
  datetime: ["2024-03-29T14:05:09.120", [...timeMasks, ...dateMasks]],
  instant: ["2024-03-29T14:05:09.120Z", ["yyyy-MM-dd'T'HH:mm:ssXXX", ...timeMasks]],
};

const spellingKeys = ["decimalSymbol", "groupingSymbol", "currencySymbol", "locale", "zone"];

export function MaskControl(control: ControlProps) {
  const form = useForm();
  const [opened, setOpened] = useState(false);
  const mask = asText(control.value);
  const beside = asSettings(valueAt(form.root, control.path.slice(0, -1)));
  const names = [textBeside(form, control.path, "field"), textBeside(form, control.path, "new-field")];
  const near = [...incomingFields(form, control.schema), ...Object.values(form.step?.outputFields ?? {}).flat()];
  const declared = [
    fieldTypes.find((type) => type === beside.type),
    ...near.filter(({ name }) => names.includes(name)).map(({ type }) => type),
  ];
  const known = declared.find((type) => type && (isNumeric(type) || isTemporal(type)));
  const type = known ?? (/^[^yMdH]*[#0]/.test(mask) ? "decimal" : "datetime");
  const spelling = JSON.stringify(Object.fromEntries(spellingKeys.map((key) => [key, beside[key]])));

  const ask = useCallback(async () => {
    const sample = async (as: FieldType, only?: string[]) => {
      const [value, masks] = examples[as]!;
      const field: Field = { ...JSON.parse(spelling), name: "sample", type: as };
      const texts = await host.sampleMasks(field, only ?? masks, value);
      return (only ?? masks).map((each, index) => ({ value: each, detail: texts[index] }));
    };
    const types: FieldType[] = known ? [known] : ["datetime", "decimal"];
    const [[own], ...offered] = await Promise.all([sample(type, [mask]), ...types.map((each) => sample(each))]);
    return { own: own.detail, suggestions: offered.flat() };
  }, [known, type, mask, spelling]);
  const { answer } = useAnswer(opened || (mask && !control.compact) ? ask : undefined);
  const note =
    answer && mask && !mask.includes("${")
      ? answer.own === null
        ? "This mask is not valid"
        : `Like ${answer.own}`
      : undefined;
  return (
    <>
      <TextSetting
        control={control}
        code
        suggestions={answer?.suggestions ?? []}
        note={control.compact ? note : undefined}
        onOpen={() => setOpened(true)}
      />
      {note && !control.compact && <p className="form-note">{note}</p>}
    </>
  );
}
