import { basename } from "node:path";
import { parseLines } from "dot-properties";
import { SettingError } from "../../../base/errors.ts";
import { encodingSetting } from "../../../connectors/files/encoding.ts";
import { plainPassword } from "../../../base/obfuscated-passwords.ts";
import { keepSecret } from "../../../base/secrets.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { readText } from "../../common/files/read-text.ts";

const scopes = { flow: "This job", parent: "This job and the one above", root: "All jobs above too" };

export function propertiesIn(text: string): { name: string; value: string }[] {
  const pairs = parseLines(text).filter((line) => Array.isArray(line));
  return pairs.map(([name, value]) => ({
    name,
    value: plainPassword(value) === value ? value : keepSecret(plainPassword(value)),
  }));
}

export default defineEntry({
  label: "Set variables",
  icon: "variable",
  help: "Sets variables for the entries that follow, from a list or from a properties file. A value may use those before it.",
  keywords: ["properties", "configuration", "parameter"],
  settings: setting.object({
    variables: setting
      .list(
        "Variables",
        setting.object({
          name: setting.text("Name", { description: "Later entries use it as `${NAME}`." }).min(1),
          value: setting.text("Value", { description: "The text that the variable stands for." }).default(""),
          scope: setting.choice("Valid in", scopes, { advanced: true }).default("flow"),
        }),
        { verbatim: true, description: "They are set in this order, so a value may use those above it." },
      )
      .default([]),
    file: setting
      .file("Properties file", { description: "Lines of NAME=value. It is read before the list." })
      .optional(),
    fileScope: setting.choice("Its variables are valid in", scopes, { advanced: true }).default("flow"),
    encoding: encodingSetting,
    expand: setting
      .flag("Replace variables in names and values", {
        advanced: true,
        description: "Otherwise `${NAME}` in them is kept as it is written.",
      })
      .default(true),
  }),
  setsVariables: true,
  repeatable: true,
  check({ variables, file }) {
    if (variables.length === 0 && !file) throw new SettingError("variables", "List some variables, or choose a file");
  },
  caption: ({ variables, file }) =>
    [...(file ? [basename(file)] : []), ...variables.map(({ name }) => name)].join(", "),
  async run({ variables, file, fileScope, expand, encoding }, { environment, log }) {
    const read = file
      ? propertiesIn(await readText(file, encoding, environment)).map((pair) => ({ ...pair, scope: fileScope }))
      : [];
    const expanded = (text: string) => (expand ? environment.expand(text) : text);
    for (const { name, value, scope } of [...read, ...variables]) {
      environment.set(expanded(name), expanded(value), scope);
      log.detailed(`Set \${${expanded(name)}}`);
    }
  },
  examples: [
    {
      title: "From a file, and from that",
      settings: { file: "site.properties", variables: [{ name: "OUT", value: "${ROOT}/out" }] },
      files: { "site.properties": "# The site\nROOT = data\n" },
      sets: { ROOT: "data", OUT: "data/out" },
    },
  ],
});
