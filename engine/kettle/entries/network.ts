import {
  chosenFiles,
  ifTaken,
  leastFiles,
  mailSecurity,
  noteSuccessCondition,
  numberedArguments,
  refuseOptions,
  stampBeforeEnding,
} from "../settings/entry-parts.ts";
import { filePath, localPath } from "../mapping/files.ts";
import type { MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import { numberOrVariable } from "../mapping/values.ts";
import { passwordOf, serverOf } from "../settings/servers.ts";
import type { XmlNode } from "../mapping/xml.ts";

const MAIL: StepMapping = (node, context) => {
  const signsIn = node.flag("use_auth");
  const security = mailSecurity(node);
  if (node.child("embeddedimages/embeddedimage")) context.unsupported("Images inside the message are not supported");
  const attaches = node.flag("include_files") && node.all("filetypes/filetype").length > 0;
  if (attaches)
    context.differs("All result files are attached as they are, whatever their kind, and log files are not among them");
  const settings = {
    from: node.text("replyto"),
    fromName: node.text("replytoname"),
    to: node.text("destination"),
    cc: node.text("destinationCc"),
    bcc: node.text("destinationBCc"),
    replyTo: node.text("replyToAddresses"),
    subject: node.text("subject"),
    body: node.text("comment"),
    outcome: !node.flag("only_comment"),
    html: node.flag("use_HTML"),
    priority: node.flag("use_Priority") ? node.text("priority") : undefined,
    fromResult: attaches,
    host: node.text("server"),
    port: numberOrVariable(node, "port") ?? (security === "starttls" ? 25 : undefined),
    security,
    ...(signsIn && { user: node.text("auth_user"), password: passwordOf(node, "auth_password", context) }),
  };
  return { type: "mail", settings };
};

function headerOf(header: XmlNode, context: MappingContext) {
  const [name, value = ""] = [header.text("header_name"), header.text("header_value")];
  const isSecret = /authorization|key|token|secret|cookie/i.test(name ?? "") && !value.includes("${");
  return { name, value: isSecret ? context.password(value) : value };
}

const HTTP: StepMapping = (node, context) => {
  refuseOptions(node, context, { run_every_row: "Running for each result row" });
  const [user, proxy, upload, target] = ["username", "proxy_host", "uploadfilename", "targetfilename"].map((tag) =>
    node.text(tag),
  );
  const isStamped = node.flag("date_time_added");
  const ending = isStamped && node.text("targetfilename_extension", "targetfilename_extention");
  const settings = {
    method: upload ? "POST" : "GET",
    postRedirect: upload ? "fetch" : undefined,
    url: node.text("url"),
    headers: node.all("headers/header").map((header) => headerOf(header, context)),
    bodyFile: filePath(upload, context),
    to: filePath(ending ? `${target}.${ending}` : target, context),
    append: node.flag("file_appended"),
    stamp: isStamped ? "_yyyMMdd_HHmmss" : undefined,
    addToResult: node.flag("addfilenameresult", true),
    proxy: proxy && `http://${proxy}:${node.text("proxy_port") ?? 80}`,
    ...(user && { authentication: "basic", user, password: passwordOf(node, "password", context) }),
  };
  return { type: "http", settings };
};

function downloadOf(node: XmlNode, context: MappingContext) {
  const moves = node.flag("movefiles") && !node.flag("remove");
  return {
    match: node.text("wildcard"),
    to: filePath(node.text("targetdirectory"), context),
    afterwards: node.flag("remove") ? "delete" : moves ? "move" : "keep",
    moveTo: moves ? node.text("movetodirectory") : undefined,
    addToResult: node.flag("isaddresult", true),
  };
}

const FTP: StepMapping = (node, context) => {
  noteSuccessCondition(node, context);
  const ifThere =
    { ifFileExistsCreateUniq: "number", ifFileExistsFail: "fail" }[node.text("ifFileExists") ?? ""] ?? "skip";
  const options = {
    existing: node.flag("only_new") ? ifTaken(ifThere, context) : "replace",
    stamp: stampBeforeEnding(node, context),
    atLeast: leastFiles(node),
  };
  return {
    type: "download",
    settings: { ...serverOf(node, "ftp", context), ...downloadOf(node, context), ...options },
  };
};

const SFTPPUT: StepMapping = (node, context) => {
  const after = node.flag("remove") ? "delete" : node.text("aftersftpput");
  const afterwards = after === "delete" || after === "move" ? after : "keep";
  const source = node.flag("copyprevious")
    ? { fromRows: true }
    : node.flag("copypreviousfiles")
      ? { fromResult: true }
      : { files: [chosenFiles(node, context, ["localdirectory"], ["wildcard"])] };
  const needsFile = "files" in source && !node.flag("successWhenNoFile");
  if (needsFile && node.text("wildcard"))
    context.differs("It fails if no name matches, even if the folder has other files");
  const settings = {
    ...source,
    ...serverOf(node, "sftp", context),
    existing: "replace",
    afterwards,
    moveTo: afterwards === "move" ? filePath(node.text("destinationfolder"), context) : undefined,
    addToResult: afterwards === "keep" && node.flag("addFilenameResut"),
    atLeast: needsFile ? 1 : 0,
  };
  return { type: "upload", settings };
};

const SHELL: StepMapping = (node, context) => {
  const fromRows = node.flag("arg_from_previous");
  if (node.flag("exec_per_row") && !fromRows)
    context.unsupported("Running for each result row without its values is not supported");
  if (node.flag("set_logfile")) context.differs("Its output goes to the job's log");
  const script = node.flag("insertScript") ? node.text("script") : undefined;
  if (script?.includes("${"))
    context.differs("A variable in the script is one word of text, and never part of a command");
  const settings = {
    ...(script ? { script } : { program: localPath(node.text("filename"), context) }),
    arguments: fromRows ? [] : numberedArguments(node),
    folder: localPath(node.text("work_directory"), context),
    rows: fromRows ? (node.flag("exec_per_row") ? "each" : "all") : "ignore",
  };
  return { type: "shell", settings };
};

export default {
  MAIL,
  HTTP,
  FTP,
  SFTPPUT,
  SHELL,
  SFTP(node, context) {
    const named = node.flag("copyprevious") && { fromRows: true, match: undefined };
    return {
      type: "download",
      settings: { ...serverOf(node, "sftp", context), ...downloadOf(node, context), ...named, existing: "replace" },
    };
  },
  FTP_PUT: (node, context) => ({
    type: "upload",
    settings: {
      files: [chosenFiles(node, context, ["localDirectory"], ["wildcard"])],
      ...serverOf(node, "ftp", context),
      existing: node.flag("only_new") ? "skip" : "replace",
      afterwards: node.flag("remove") ? "delete" : "keep",
    },
  }),
  WEBSERVICE_AVAILABLE: (node) => ({
    type: "http",
    settings: {
      url: node.text("url"),
      attempts: 1,
      silenceSeconds: (node.number("readTimeOut") ?? 0) / 1000 || undefined,
    },
  }),
} satisfies Mappings;
