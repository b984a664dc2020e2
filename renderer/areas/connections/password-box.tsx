import { useCallback } from "react";
import type { NamedConnection, PasswordState, PasswordStore } from "../../../shared/api/passwords.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { host } from "../../host.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { useTrusted } from "../../state/flows/store.ts";

/** A host that is still being typed is not looked up. */
const PAUSE_MILLISECONDS = 400;

const whereKept: Record<PasswordStore, string> = {
  keychain: "It is kept in the system keychain, never in a file.",
  session: "There is no system keychain here, so it is held in memory until Samovar closes.",
};

/** What is typed in the box may name the variable that gives the password. */
export const typedVariable = (text: string) => /^\s*(\$\{[^{}]+\})\s*$/.exec(text)?.[1];

function noteOf({ kept, store, variable }: PasswordState, isTyped: boolean): string {
  const where = whereKept[isTyped ? store : (kept ?? store)];
  if (variable !== undefined) return `It is the value of \${${variable}} in this project. ${where}`;
  return `${where} To take it from a variable, type \${NAME}.`;
}

interface Props {
  label: string;
  edited: NamedConnection;
  earlier?: NamedConnection;
  value: string;
  onChange(value: string): void;
}

export function PasswordBox({ label, edited, earlier, value, onChange }: Props) {
  const question = JSON.stringify([edited, earlier]);
  const ask = useCallback(() => {
    const [now, before] = JSON.parse(question);
    return host.passwordState(currentDraft(), now, before ?? undefined);
  }, [question]);
  const { answer: state } = useAnswer(useTrusted() ? ask : undefined, PAUSE_MILLISECONDS);
  if (state?.isGivenElsewhere && !value) {
    return (
      <p className="form-note">
        The password is {edited.connection.password}, which has its value from the system, the run or an imported file.
        To type one here, clear {label} variable under Advanced.
      </p>
    );
  }
  const variable = typedVariable(value);
  const note = state ? noteOf(state, value !== "") : "It is never written to a file.";
  return (
    <>
      <label className="setting">
        <span className="form-label">{label}</span>
        <input
          className="input"
          type="password"
          autoComplete="off"
          placeholder={state && (state.kept ? "One is kept. Type another to change it" : "None is kept yet")}
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
      </label>
      <p className="form-note">{variable ? `It will be taken from the variable ${variable}.` : note}</p>
    </>
  );
}
