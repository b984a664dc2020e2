import { useCallback, useMemo, useState } from "react";
import type { Draft } from "../../../shared/api/design.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { host } from "../../host.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import type { ControlProps } from "../model/form-context.ts";
import { asText, textBeside, useForm } from "../model/form-context.ts";
import type { Suggestion } from "./text-box.tsx";
import { TextSetting } from "./text-setting.tsx";

interface FilePartProps {
  control: ControlProps;
  list(this: void, draft: Draft, file: string): Promise<Suggestion[]>;
}

/** Offers what the step's `file` holds, and looks again whenever the box is entered. */
function FilePart({ control, list }: FilePartProps) {
  const file = asText(useForm().root.file);
  const [wanted, setWanted] = useState(false);
  const ask = useMemo(() => (wanted && file ? () => list(currentDraft(), file) : undefined), [wanted, file, list]);
  const { answer = [], error, pending } = useAnswer(ask);
  const reason = !file ? "Choose the file first" : pending ? "Reading…" : (error ?? "The file has none");
  return (
    <div className="contents" onFocus={() => setWanted(true)} onBlur={() => setWanted(false)}>
      <TextSetting control={control} suggestions={answer} note={answer.length === 0 ? reason : undefined} />
    </div>
  );
}

const listSheets = async (draft: Draft, file: string) =>
  (await host.listSheets(draft, file)).map(({ name, hidden }) => ({ value: name, detail: hidden && "hidden" }));

const listParameters = async (draft: Draft, file: string) =>
  Object.entries(await host.listParameters(draft, file)).map(([value, parameter]) => {
    return { value, detail: parameter.description ?? parameter.default };
  });

export const SheetControl = (control: ControlProps) => <FilePart control={control} list={listSheets} />;

export const ParameterControl = (control: ControlProps) => <FilePart control={control} list={listParameters} />;

export function TemplateStepControl(control: ControlProps) {
  const byKeys = useForm().root.byKeys === true;
  const list = useCallback(
    async (draft: Draft, file: string) =>
      (await host.listTemplateSteps(draft, file, byKeys)).map(({ step, type }) => ({ value: step, detail: type })),
    [byKeys],
  );
  return <FilePart control={control} list={list} />;
}

export function TemplateSettingControl(control: ControlProps) {
  const form = useForm();
  const byKeys = form.root.byKeys === true;
  const chosen = textBeside(form, control.path, "template-step");
  const list = useCallback(
    async (draft: Draft, file: string) => {
      const found = (await host.listTemplateSteps(draft, file, byKeys)).find(({ step }) => step === chosen);
      if (!found) throw new Error("Choose the step first");
      return found.settings.map(({ setting, label }) => ({ value: setting, detail: label }));
    },
    [byKeys, chosen],
  );
  return <FilePart control={control} list={list} />;
}
