const valued = [
  ...["file", "rep", "user", "pass", "dir", "trans", "job", "level", "logfile", "log"],
  ...[
    "maxloglines",
    "maxlogtimeout",
    "trustuser",
    "initialdir",
    "exprep",
    "export",
    "jarfile",
    "zip",
    "uuid",
    "custom",
  ],
] as const;
const switches = [
  ...["listparam", "listdir", "listtrans", "listjobs", "listrep", "norep", "safemode", "metrics", "version", "help"],
] as const;

export interface KettleFlags {
  options: Partial<Record<(typeof valued)[number] | (typeof switches)[number], string>>;
  parameters: Record<string, string>;
  positional: string[];
}

const unquoted = (text: string) => text.replace(/^(["'])(.*)\1$/s, "$2");

/** Reads `-file=x`, `/file:x`, `-file x` and `-param:K=V`, in any letter case. As in Kettle, the rest are arguments. */
export function parseKettleFlags(words: string[]): KettleFlags {
  const flags: KettleFlags = { options: {}, parameters: {}, positional: [] };
  for (let at = 0; at < words.length; at++) {
    const [, spelt = "", attached] = /^(?:--?|\/)([a-z]+)(?:[:=](.*))?$/is.exec(unquoted(words[at])) ?? [];
    const name = spelt.toLowerCase();
    const value = () => unquoted(attached ?? words[++at] ?? "");
    const option = valued.find((each) => each === name);
    const toggle = switches.find((each) => each === name);
    if (option) flags.options[option] = value();
    else if (toggle) flags.options[toggle] = /^(n|no|false)$/i.test(attached ?? "") ? undefined : "Y";
    else if (name === "param") {
      const [, key, given = ""] = /^([^=]*)(?:=(.*))?$/s.exec(value())!;
      flags.parameters[unquoted(key)] = unquoted(given);
    } else flags.positional.push(words[at]);
  }
  return flags;
}
