import { useMemo, useState } from "react";
import type { Draft } from "../../../shared/api/design.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { host } from "../../host.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import type { ControlProps } from "../model/form-context.ts";
import { asText, useForm } from "../model/form-context.ts";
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
