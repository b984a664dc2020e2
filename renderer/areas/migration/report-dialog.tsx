import { useCallback, useState } from "react";
import type { TreeReport } from "../../../shared/api/migration.ts";
import { summaryOf } from "../../../shared/api/migration.ts";
import { counted } from "../../../shared/run-words.ts";
import { refreshDesign } from "../../state/design/analysis.ts";
import { openFlow } from "../../state/flows/opening.ts";
import { currentProject, selectStep } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { changeProject } from "../../state/project/project-settings.ts";
import { Button, Dialog, messageOf, toastError } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { Findings } from "./findings.tsx";
import type { Answers } from "./needs-form.tsx";
import { NeedsForm } from "./needs-form.tsx";

const filled = (values: Record<string, string>) => Object.entries(values).filter(([, value]) => value !== "");

async function save({ folders, variables, passwords, encoding }: Answers): Promise<void> {
  const { file, folder } = currentProject()!;
  const paths = await Promise.all(
    filled(folders).map(async ([prefix, path]) => [prefix, await host.pathForFlow(file, path)]),
  );
  await changeProject((settings) => ({
    paths: { ...settings.paths, ...Object.fromEntries(paths) },
    variables: { ...settings.variables, ...Object.fromEntries(filled(variables)) },
    encoding,
  }));
  for (const [name, value] of filled(passwords)) await host.keepPasswordVariable(folder, name, value);
  refreshDesign();
}

function ReportDialog({ given, close }: { given?: TreeReport; close(): void }) {
  const survey = useCallback(async () => given ?? host.surveyProject(currentProject()!.folder), [given]);
  const { answer: report, error } = useAnswer(survey);
  const [refusal, setRefusal] = useState<string>();
  const [answers, setAnswers] = useState<Answers>(() => {
    return { folders: {}, variables: {}, passwords: {}, encoding: currentProject()?.settings.encoding ?? "" };
  });
  const open = (file: string, step: string) => {
    close();
    openFlow(file).then(() => step && selectStep(step), toastError);
  };
  const footer = (
    <>
      <Button onClick={close}>Close</Button>
      <Button
        variant="primary"
        disabled={!report}
        onClick={() => void save(answers).then(close, (cause) => setRefusal(messageOf(cause)))}
      >
        Save
      </Button>
    </>
  );
  return (
    <Dialog title="Import report" width={760} onClose={close} footer={footer}>
      <div className="migration">
        {(error ?? refusal) && <p role="alert">{error ?? refusal}</p>}
        {!report && !error && <p className="muted">Reading the project's files…</p>}
        {report && report.files.length > 0 && (
          <p>
            <b>{summaryOf(report)}</b>
            {report.keptPasswords > 0 && ` ${counted(report.keptPasswords, "password")} went to the system keychain.`}
          </p>
        )}
        {report && <NeedsForm needs={report.needs} answers={answers} onChange={setAnswers} />}
        {report && <Findings files={report.files} onOpen={open} />}
      </div>
    </Dialog>
  );
}

/** The report of an import that has just ended, or else of the open project as it stands. */
export const showReport = (report?: TreeReport) =>
  showOverlay((close) => <ReportDialog given={report} close={() => close()} />);
