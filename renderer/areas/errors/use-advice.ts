import { useCallback } from "react";
import type { OpenCause, RejectAdvice } from "../../../shared/rejects.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { host, windowId } from "../../host.ts";
import { activeDocument, useActiveDocument, useTrusted } from "../../state/flows/store.ts";
import { runInputsOf } from "../../state/project/run-inputs.ts";

const TYPING_MILLISECONDS = 300;

export interface ShownAdvice extends RejectAdvice {
  /** Nothing is known to stand in the way of a retry, so an edit would count. */
  editable: boolean;
  /** It is not known yet whether they are. */
  awaited: boolean;
}

/** What can be done about a cause's rows. It is asked again when the flow changes, or a row is edited. */
export function useAdvice(cause: OpenCause, active: boolean): ShownAdvice {
  const { run, id, waiting, fate, finished, rerun, edits } = cause;
  const flow = useActiveDocument()?.flow;
  const trusted = useTrusted();
  const { steps, hops, parameters } = flow ?? {};
  const ask = useCallback(async () => {
    const document = activeDocument()!;
    return {
      steps,
      hops,
      parameters,
      edits,
      ...(await host.rejectAdvice(run, id, document, runInputsOf(document.file), windowId)),
    };
  }, [run, id, steps, hops, parameters, edits]);
  const { answer, pending } = useAnswer(trusted && !active && waiting > 0 ? ask : undefined, TYPING_MILLISECONDS);
  const current = answer?.steps === steps && answer?.hops === hops && answer?.edits === edits ? answer : undefined;
  return {
    step: answer ? answer.step : cause.step,
    whyNoRetry: answer?.whyNoRetry,
    awaited: pending && !answer,
    repeatedBy: answer?.repeatedBy,
    instead: answer?.instead,
    derived: answer?.derived,
    remedies: current?.remedies ?? [],
    cured: current?.cured,
    editable: fate === "set-aside" && finished && !rerun && (answer ? !answer.whyNoRetry : pending),
  };
}
