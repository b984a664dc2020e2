import { posix } from "node:path";
import { localPath } from "../mapping/files.ts";
import { logLevelOf } from "../mapping/log-level.ts";
import type { MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import { numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { numberedArguments } from "../settings/entry-parts.ts";

/** A flow that is named by its place in a repository is looked for in the project, under the same folders. */
export function fileOf(node: XmlNode, ending: string, context: MappingContext): string | undefined {
  const [file, name] = [node.text("filename"), node.text("transname", "jobname", "trans_name", "job_name")];
  const configuration = node.text("run_configuration", "runConfiguration");
  if (configuration && !/local/i.test(configuration))
    context.differs(`It runs here, whatever the run configuration "${configuration}" says`);
  const method = node.text("specification_method") ?? (file ? "filename" : "rep_name");
  if (file && (method === "filename" || !name))
    return localPath(/(\.\w+|\})$/.test(file) ? file : file + ending, context);
  if (!name)
    context.unsupported(
      method === "rep_ref" ? "It names its flow by an id in a database repository" : "It names no flow",
    );
  const folder = node.text("directory", "directory_path") ?? "/";
  return (
    name && posix.join(folder.startsWith("${") ? folder : `./${folder}`, name.endsWith(ending) ? name : name + ending)
  );
}

function logFileOf(node: XmlNode, context: MappingContext) {
  const [file, extension] = [node.text("logfile"), node.text("logext")];
  if (!node.flag("set_logfile")) return {};
  if (node.flag("add_date") || node.flag("add_time") || !node.flag("set_append_logfile"))
    context.differs("Each run is added to one log file, with no date in its name");
  const logFile = file && localPath(extension ? `${file}.${extension}` : file, context);
  return { logFile, logLevel: logLevelOf(node.text("loglevel")) };
}

const child =
  (type: "transformation" | "job", ending: string): StepMapping =>
  (node, context) => {
    if (node.text("slave_server_name") || node.flag("cluster")) context.differs("It runs here, not on a remote server");
    const forEachRow = node.flag("exec_per_row");
    const fromRows = node.flag("params_from_previous");
    const parameters = node.all("parameters/parameter").flatMap((parameter) => {
      const [name, field, value] = ["name", "stream_name", "value"].map((tag) => parameter.text(tag));
      // Kettle takes a parameter from a field in the first row too, unless it runs for each row without being told to.
      const usesField = field !== undefined && (fromRows || !forEachRow);
      return name && (usesField || value) ? [{ name, value, field: usesField ? field : undefined }] : [];
    });
    const settings = {
      file: fileOf(node, ending, context),
      parameters,
      forEachRow,
      passParameters: node.flag("parameters/pass_all_parameters", true),
      arguments: numberedArguments(node),
      argumentsFromRow: node.flag("arg_from_previous"),
      clearRows: node.flag("clear_rows"),
      clearFiles: node.flag("clear_files"),
      ...logFileOf(node, context),
    };
    const timeout = numberOrVariable(node, "wait_timeout");
    if (typeof timeout === "string") context.unsupported("A time limit that comes from a variable is not supported");
    const timeoutSeconds = typeof timeout === "number" && timeout > 0 ? timeout / 1000 : undefined;
    return { type, settings, common: timeoutSeconds ? { timeoutSeconds } : undefined };
  };

export default {
  TRANS: child("transformation", ".ktr"),
  PIPELINE: child("transformation", ".hpl"),
  JOB: child("job", ".kjb"),
  WORKFLOW: child("job", ".hwf"),
} satisfies Mappings;
