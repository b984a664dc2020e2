import { useMemo } from "react";
import { isAddress } from "../../../shared/addresses.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { pickPath, useActiveDocument, useProject } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { IconButton } from "../../controls/basics/button.tsx";
import { toastError } from "../../controls/basics/toast.tsx";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import type { ControlProps } from "../model/form-context.ts";
import { asText, problemsAt, useForm } from "../model/form-context.ts";
import { formatBytes } from "../../../shared/run-words.ts";
import { pickOnServer } from "./pick-on-server.tsx";
import { TextSetting } from "./text-setting.tsx";

export function PathControl(control: ControlProps) {
  const form = useForm();
  const { schema, path, label, compact } = control;
  const text = asText(control.value);
  const project = useProject();
  // Only in a real project do relative paths start at its folder.
  const flows = schema.control === "flow" && project?.version ? project.flows : undefined;
  const variables = useAnalysis()?.variables;
  const describe = useMemo(() => variables && (() => host.describePath(currentDraft(), text)), [text, variables]);
  const isDescribed = text !== "" && !compact;
  const { answer } = useAnswer(isDescribed ? describe : undefined, 100);

  const own = useActiveDocument()?.flow.connections;
  const hasServers = Object.values({ ...project?.settings.connections, ...own }).some(({ type }) =>
    /^(s3|s?ftp)$/.test(type),
  );
  const address = [text, answer?.path].find((each) => each && isAddress(each));

  async function browse(onServer: boolean) {
    const mode = schema.control === "folder" ? "folder" : schema.control === "output-file" ? "save" : "open";
    const options = { mode, title: `Choose: ${schema.title}` } as const;
    const picked = await (onServer
      ? pickOnServer({ ...options, start: address })
      : pickPath({ ...options, start: address ? undefined : answer?.path }));
    if (picked) form.set(path, picked);
  }
  const shown = answer?.path;
  const absent = schema.control === "output-file" ? "a new file" : /[*?]/.test(text) ? "a pattern" : "not found";
  const found = answer?.found;
  const facts = [
    shown !== text && shown,
    typeof found === "number" ? formatBytes(found) : found === "nothing" ? absent : found,
  ];
  return (
    <>
      <TextSetting control={control} code suggestions={flows?.map((flow) => ({ value: flow.path, detail: flow.kind }))}>
        {schema.control === "flow" && text && (
          <IconButton
            icon="square-arrow-out-up-right"
            label="Open its flow"
            onClick={() => runCommand("job.open-child")}
          />
        )}
        {(hasServers || address) && schema.control !== "flow" && !schema.local && (
          <IconButton
            icon="cloud"
            label={`Browse servers for ${label}`}
            onClick={() => void browse(true).catch(toastError)}
          />
        )}
        <IconButton
          icon="folder-open"
          label={`Browse for ${label}`}
          onClick={() => void browse(false).catch(toastError)}
        />
      </TextSetting>
      {/* The line is there before its facts are, so that the form does not move under the pointer. */}
      {isDescribed && problemsAt(form, path).length === 0 && (
        <p className="form-note">{facts.filter(Boolean).join(" · ") || "\u00a0"}</p>
      )}
    </>
  );
}
