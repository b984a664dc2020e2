import { variablesIn } from "../../../shared/variables.ts";
import { isPasswordName } from "../../base/credentials.ts";
import { filePath } from "../mapping/files.ts";
import { logLevelOf } from "../mapping/log-level.ts";
import type { MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import { numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const dummy = () => ({ type: "dummy", settings: {} });

const SPECIAL: StepMapping = (node, context) => {
  if (node.flag("dummy") && !node.flag("start")) return dummy();
  if (node.flag("repeat"))
    context.differs("A run goes through the job once. An import makes a schedule of its times, for samovar serve");
  else if (node.number("schedulerType"))
    context.differs("The job runs at once, and does not wait for its scheduled time");
  return { type: "start", settings: {} };
};

const scopes: Record<string, string> = {
  CURRENT_JOB: "flow",
  CURRENT_WORKFLOW: "flow",
  PARENT_JOB: "parent",
  PARENT_WORKFLOW: "parent",
};
const scopeOf = (text = "") => scopes[text.toUpperCase()] ?? "root";

function variableOf(field: XmlNode, context: MappingContext) {
  const [name, value = ""] = [field.text("variable_name"), field.text("variable_value")];
  const isSecret = value.startsWith("Encrypted ") || (/passw|pwd|secret/i.test(name ?? "") && !value.includes("${"));
  if (value === "") context.differs(`${name} becomes empty, where Kettle leaves it undefined`);
  return { name, value: isSecret ? context.password(value) : value, scope: scopeOf(field.text("variable_type")) };
}

const SET_VARIABLES: StepMapping = (node, context) => {
  const fields = node.all("fields/field").filter((field) => field.text("variable_name"));
  const variables = fields.map((field) => variableOf(field, context));
  const hasPasswords = variables.some(({ value }, at) => value !== (fields[at].text("variable_value") ?? ""));
  for (const { name = "", value } of node.flag("replacevars") || hasPasswords ? [] : variables) {
    if (!isPasswordName(name) && variablesIn(value).some(isPasswordName))
      context.differs(`The password that ${name} names is not put in, where Kettle does so at each use`);
  }
  const file = filePath(node.text("filename"), context);
  if (variables.length === 0 && !file) return { type: "success", settings: {} };
  const settings = {
    variables,
    file,
    fileScope: file && scopeOf(node.text("file_variable_type")),
    expand: node.flag("replacevars") || hasPasswords,
  };
  return { type: "set-variables", settings };
};

function logLine(message: (string | undefined)[], level?: string) {
  const text = message.filter(Boolean).join(": ");
  return level === "nothing" || !text ? dummy() : { type: "write-to-log", settings: { message: text, level } };
}

export default {
  SPECIAL,
  SET_VARIABLES,
  DUMMY: dummy,
  JOIN: () => ({ type: "join", settings: {} }),
  SUCCESS: () => ({ type: "success", settings: {} }),
  ABORT: (node) => ({ type: "abort", settings: { message: node.text("message") } }),
  WRITE_TO_LOG: (node) =>
    logLine([node.text("logsubject"), node.text("logmessage")], logLevelOf(node.text("loglevel"))),
  MSGBOX_INFO(node, context) {
    context.differs("The message goes to the log, and the job does not wait for an answer");
    return logLine([node.text("titremessage"), node.text("bodymessage")]);
  },
  DELAY: (node) => ({
    type: "wait",
    settings: {
      time: numberOrVariable(node, "maximumTimeout") ?? 0,
      unit: ["seconds", "minutes", "hours"][node.number("scaletime") ?? 0],
    },
  }),
} satisfies Mappings;
