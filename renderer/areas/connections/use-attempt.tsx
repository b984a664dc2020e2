import { useState } from "react";
import { useTrusted } from "../../state/flows/store.ts";
import { grantTrust } from "../../state/flows/trust.ts";
import { Button, Icon, messageOf, toastError } from "../../controls/basics/index.ts";

/** Work that a dialog's button starts, and a line that says how it went. */
export function useAttempt() {
  const [state, setState] = useState<{ tone: "busy" | "good" | "error"; message: string }>();
  const attempt = (message: string, work: () => Promise<string | void>) => {
    setState({ tone: "busy", message });
    work().then(
      (outcome) => setState(outcome ? { tone: "good", message: outcome } : undefined),
      (error) => setState({ tone: "error", message: messageOf(error) }),
    );
  };
  const icons = { busy: "loader-circle", good: "circle-check", error: "circle-x" };
  const outcome = state && (
    <p className="attempt" role="alert" data-tone={state.tone}>
      <Icon name={icons[state.tone]} className={state.tone === "busy" ? "spin" : undefined} />
      {state.message}
    </p>
  );
  return { attempt, outcome, busy: state?.tone === "busy" };
}

/** A dialog covers the banner that asks for trust. */
export function TrustNeeded() {
  if (useTrusted()) return null;
  return (
    <p className="attempt">
      <Icon name="shield" />
      <span>Samovar connects only for projects that you trust.</span>
      <Button onClick={() => void grantTrust().catch(toastError)}>Trust this project</Button>
    </p>
  );
}
