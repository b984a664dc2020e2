import { useCallback, useState } from "react";
import { fileReport, findingsOf } from "../../../shared/api/migration.ts";
import { fileNameOf, isNativeFlow } from "../../../shared/flow-files.ts";
import { counted } from "../../../shared/run-words.ts";
import { selectStep } from "../../state/flows/store.ts";
import { useActiveTab } from "../../state/flows/tabs.ts";
import { host } from "../../host.ts";
import { Button, Dialog, Icon } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { Findings } from "./findings.tsx";
import { showReport } from "./report-dialog.tsx";

/** Under a Kettle or Hop file that is open as it is: what became of it. */
export function ImportNotice() {
  const file = useActiveTab((tab) => (tab && !isNativeFlow(tab.file) ? tab.file : undefined));
  const version = useActiveTab((tab) => tab?.version);
  const ask = useCallback(async () => ({ version, report: await host.importReport(file!) }), [file, version]);
  const report = useAnswer(file ? ask : undefined).answer?.report;
  const [shown, setShown] = useState(false);
  if (!file) return null;
  // It takes its room at once, so that the canvas is fitted to what is left.
  if (!report) return <div className="banner import-notice" />;
  const [placeholders, inKettle] = (["unsupported", "inKettle"] as const).map(
    (kind) => new Set(findingsOf(report, kind).map(({ step }) => step)).size,
  );
  const lacks = [
    placeholders > 0 && `${counted(placeholders, "step")} could not be carried over.`,
    inKettle > 0 && `${counted(inKettle, "step")} will run in your own Kettle.`,
  ];
  const summary = [
    lacks.filter(Boolean).join(" ") || "Everything was carried over.",
    report.differences.length > 0 && `${counted(report.differences.length, "difference")}.`,
  ];
  const files = [fileReport(file, report)];
  return (
    <section className="banner import-notice" aria-label="Import report of this file">
      <Icon name={placeholders > 0 ? "triangle-alert" : inKettle > 0 ? "plug" : "circle-check"} />
      <p>{summary.filter(Boolean).join(" ")}</p>
      <Button onClick={() => setShown(true)}>Details</Button>
      <Button onClick={() => void showReport()}>Paths and variables…</Button>
      {shown && (
        <Dialog title={`Import report of ${fileNameOf(file)}`} width={640} onClose={() => setShown(false)}>
          <div className="migration">
            <p>{summary[0]} Saving writes a Samovar file beside this one, and leaves the original alone.</p>
            <Findings files={files} onOpen={(_, step) => (setShown(false), selectStep(step))} />
          </div>
        </Dialog>
      )}
    </section>
  );
}
