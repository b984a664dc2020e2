// Finds passwords that are written out in a flow or a project's file, where a variable should stand.
import type { Problem } from "../../../shared/analysis.ts";
import type { Flow } from "../../../shared/flow.ts";
import type { ProjectSettings } from "../../../shared/project.ts";
import { PROJECT_FILE } from "../../../shared/project.ts";
import { isSurePasswordName, looksLikeKey, replacePasswords } from "../../base/credentials.ts";
import type { PasswordUses, Written } from "./password-places.ts";
import { passwordUses, textsOfFlow, textsOfProject } from "./password-places.ts";

export interface PlainPassword extends Written {
  /** The flow that it is in. Without one, it is in the project's file. */
  flow?: Flow;
  password: string;
}

const isYesOrNo = (text: string) => /^(true|false|yes|no|y|n)$/i.test(text);

function passwordsIn({ name, text, isCredential, assigns }: Written, uses: PasswordUses): string[] {
  if (text.trim() !== "" && !text.includes("${")) {
    const use = assigns ? uses.get(name) : undefined;
    const isNamedSo = isCredential && isSurePasswordName(name) && !isYesOrNo(text);
    if (use || isNamedSo || ((isCredential || use === false) && looksLikeKey(text))) return [text];
  }
  const spelt: string[] = [];
  replacePasswords(text, (password) => {
    spelt.push(password);
    return "•";
  });
  return spelt;
}

/** The passwords in some flows that run together, and in their project. One may give a value to another's password. */
export function plainPasswords(flows: Flow[], project?: ProjectSettings): PlainPassword[] {
  const texts = [
    ...flows.flatMap((flow) => textsOfFlow(flow).map((written) => ({ ...written, flow }))),
    ...textsOfProject(project),
  ];
  const uses = passwordUses(texts);
  return texts.flatMap((written) => passwordsIn(written, uses).map((password) => ({ ...written, password })));
}

function placeOf({ flow, step, path, name, assigns }: PlainPassword): string {
  const file = flow ? `the flow "${flow.name}"` : PROJECT_FILE;
  if (step !== undefined) return `"${step}" in ${file}, under ${name && name !== "value" ? name : String(path[0])}`;
  if (!assigns) return `${file}, under ${path.join(" › ")}`;
  if (flow) return `${file}, as the default of ${name}`;
  return `${file}, as ${name}${path[0] === "environments" ? ` of the environment "${String(path[1])}"` : ""}`;
}

/** Says where it is and what to do, and never what it is. */
export function describePlainPassword(found: PlainPassword): string {
  const advice =
    found.assigns && found.step === undefined
      ? `Remove the value, and set ${found.name} in the system's environment or give it to the run`
      : "Write a variable such as ${API_TOKEN} in its place, and set that in the system's environment or give it to the run";
  return `A password is written out in ${placeOf(found)}. ${advice}`;
}

/** An imported flow runs as its original did, so there it is only a warning. */
export function passwordProblem(found: PlainPassword, running: Flow): Problem {
  const place = found.step !== undefined && { step: found.step, setting: found.path };
  return {
    severity: (found.flow ?? running).imported ? "warning" : "error",
    ...place,
    message: describePlainPassword(found),
  };
}

/** Throws if an edit writes a password out. One that was there before does not stand in the way of other edits. */
export function refuseNewPasswords(after: PlainPassword[], before: PlainPassword[]): void {
  const known = before.map(({ password }) => password);
  for (const found of after) {
    if (!known.includes(found.password)) throw new Error(`Nothing was saved. ${describePlainPassword(found)}`);
    known.splice(known.indexOf(found.password), 1);
  }
}
