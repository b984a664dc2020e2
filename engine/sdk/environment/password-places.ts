// Finds where flows and their project use passwords, without planning or running them.
import type { Flow } from "../../../shared/flow.ts";
import type { ProjectSettings } from "../../../shared/project.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { variablesIn } from "../../../shared/variables.ts";
import {
  credentialBetween,
  isCredentialParameter,
  isPasswordName,
  isSurePasswordName,
} from "../../base/credentials.ts";
import type { LoadedFlow } from "./environment.ts";

/** What a text is the value of: a setting, a variable, a header or a flag. */
interface Role {
  name: string;
  /** By its name, it may be a password. */
  isCredential: boolean;
  /** It gives a variable or parameter of that name its value. */
  assigns: boolean;
}

/** A text in a flow or in a project's file. */
export interface Written extends Role {
  step?: string;
  /** Within the step's settings, or else within the file. */
  path: SettingPath;
  text: string;
}

/** Variables that may hold a password. With true, there is no doubt of it. */
export type PasswordUses = Map<string, boolean>;

/** A variable of a flow, or of a shell. */
const REFERENCE = /\$\{([^{}]+)\}|\$([A-Za-z_]\w*|\d)|%(\w+)%/g;
const MAY_MATTER = /[$%=]|:\/\/|\s-|Bearer |Basic |Encrypted |identified\s/i;
const LEAD_CHARACTERS = 120;

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

const asSetting = (name: string): Role => ({ name, isCredential: isPasswordName(name), assigns: false });
const asVariable = (name: string): Role => ({ ...asSetting(name), assigns: true });
const asParameter = (name: string): Role => ({ name, isCredential: isCredentialParameter(name), assigns: false });

/** An argument is the value of the flag before it. After `-u` stands `user:password`. */
function asArgument(list: unknown[], index: number): Role {
  const [flag, own] = [list[index - 1], list[index]].map((item) => String(isRecord(item) ? item.value : item));
  if (/^(-u|--user)$/.test(flag) && /^[^:]+:\D/.test(own)) return asParameter("password");
  // A flag may also take no value, and only ask for the password.
  return asParameter(own.startsWith("-") ? "" : (/^--?(?!-|no-|ask-|prompt-)([\w-]+)$/.exec(flag)?.[1] ?? ""));
}

function* textsInSettings(settings: Record<string, unknown>, step?: string, start: SettingPath = []) {
  const sendsRequests = "url" in settings || "urlField" in settings;
  function roleOf(record: Record<string, unknown>, key: string, list: string, role: Role): Role {
    if (key !== "value" && key !== "default") return asSetting(key);
    if (list === "arguments") return role;
    if (typeof record.name !== "string") return asSetting(key);
    if (sendsRequests && ["headers", "query", "parameters"].includes(list)) return asParameter(record.name);
    return ["variables", "parameters"].includes(list) ? asVariable(record.name) : asSetting(key);
  }
  function* textsIn(value: unknown, path: SettingPath, role: Role): Generator<Written> {
    if (typeof value === "string" || typeof value === "number") yield { ...role, step, path, text: String(value) };
    if (!isRecord(value)) return;
    const list = String(path.findLast((key) => typeof key === "string"));
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) {
        // A grid may have very many cells, and few can hold a variable or the words that lead to a password.
        if (list !== "arguments" && !isRecord(item) && !MAY_MATTER.test(String(item))) continue;
        yield* textsIn(item, [...path, index], list === "arguments" ? asArgument(value, index) : asSetting(""));
      }
    } else {
      for (const [key, inner] of Object.entries(value))
        yield* textsIn(inner, [...path, key], roleOf(value, key, list, role));
    }
  }
  yield* textsIn(settings, start, asSetting(""));
}

export function textsOfFlow({ steps, connections = {}, parameters }: Flow): Written[] {
  return [
    ...steps.flatMap(({ name, settings }) => [...textsInSettings(settings, name)]),
    ...textsInSettings(connections, undefined, ["connections"]),
    ...Object.entries(parameters).map(([name, parameter]) => ({
      ...asVariable(name),
      path: ["parameters", name, "default"],
      text: parameter.default ?? "",
    })),
  ];
}

export function textsOfProject({
  connections = {},
  variables,
  environments = {},
  lineage,
}: ProjectSettings = {}): Written[] {
  const assigned = (path: string[], values: Record<string, string> = {}) =>
    Object.entries(values).map(([name, text]) => ({ ...asVariable(name), path: [...path, name], text }));
  return [
    ...textsInSettings(connections, undefined, ["connections"]),
    ...textsInSettings({ password: lineage?.token, url: lineage?.endpoint }, undefined, ["lineage"]),
    ...assigned(["variables"], variables),
    ...Object.entries(environments).flatMap(([name, values]) => assigned(["environments", name], values)),
  ];
}

/** The variables that feed a password in some texts, directly or through others. */
export function passwordUses(texts: Written[], known: Iterable<[string, boolean]> = []): PasswordUses {
  const uses: PasswordUses = new Map();
  const assignments = texts.filter(({ assigns, text }) => assigns && text.includes("${"));

  function mark(name: string, isSure: boolean): void {
    if (uses.get(name) === true || uses.get(name) === isSure) return;
    uses.set(name, isSure);
    for (const assignment of assignments) if (assignment.name === name) markWithin(assignment.text, isSure);
  }
  /** In `${SCHEME} ${TOKEN}` or `${USER}:${KEY}`, only the last is sure to be secret. */
  function markWithin(text: string, isSure: boolean): void {
    const names = variablesIn(text);
    for (const name of names) mark(name, isSure && name === names.at(-1));
  }

  for (const [name, isSure] of known) mark(name, isSure);
  for (const { name, text, isCredential, assigns, step } of texts) {
    if (isCredential && assigns) mark(name, false);
    if (isCredential) markWithin(text, isSurePasswordName(name));
    for (const { 0: whole, 1: ofFlow, 2: ofShell, 3: ofBatch, index } of text.matchAll(REFERENCE)) {
      const variable = ofFlow ?? ofShell ?? ofBatch;
      const before = text.slice(Math.max(0, index - LEAD_CHARACTERS), index);
      const credential = credentialBetween(before, text.charAt(index + whole.length));
      if (credential === undefined) {
        if (isPasswordName(variable)) mark(variable, false);
        continue;
      }
      // A script's `$1` is its entry's first argument, if the entry has one.
      const argument = texts.find(
        (each) => each.step === step && each.path[0] === "arguments" && each.path[1] === Number(variable) - 1,
      );
      markWithin(argument?.text ?? `\${${variable}}`, isSurePasswordName(credential));
    }
  }
  return uses;
}

/** The variables that may hold a password in a flow's run. This is known even if no step gets to use them. */
export function passwordVariables({ flow, project, passwordNames = [] }: LoadedFlow): Set<string> {
  const texts = [...textsOfFlow(flow), ...textsOfProject(project?.settings)];
  const known = passwordNames.map((name): [string, boolean] => [name, false]);
  return new Set(passwordUses(texts, known).keys());
}
