import { quoteField } from "../../compute/expression/references.ts";
import { mailSecurity, refuseOptions } from "../settings/entry-parts.ts";
import { formulaStep, named, replaced } from "../expressions/formulas.ts";
import { filePath } from "../mapping/files.ts";
import type { MappedStep, MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import { plainPassword } from "../../base/obfuscated-passwords.ts";
import { serverOf } from "../settings/servers.ts";
import type { XmlNode } from "../mapping/xml.ts";

const contentTypes: Record<string, string> = {
  XML: "application/xml",
  JSON: "application/json",
  "OCTET STREAM": "application/octet-stream",
  XHTML: "application/xhtml+xml",
  "FORM URLENCODED": "application/x-www-form-urlencoded",
  "ATOM XML": "application/atom+xml",
  "SVG XML": "application/svg+xml",
  "TEXT XML": "text/xml",
};

/** What Rest, HTTP and HTTPPOST have in common. */
function webSettings(node: XmlNode, context: MappingContext) {
  const [user, proxy] = [node.text("httpLogin"), node.text("proxyHost")];
  const silence = node.number("socketTimeout", "readTimeout") ?? 0;
  const password = user && context.password(node.text("httpPassword") ?? "");
  return {
    ...(node.flag("urlInField") ? { urlField: node.text("urlField") } : { url: node.text("url") }),
    ...(user && { authentication: "basic", user, password: password || undefined }),
    proxy: proxy && `http://${proxy}:${node.text("proxyPort") ?? 8080}`,
    // Where Kettle would wait for ever, a slow answer must still arrive.
    silenceSeconds: silence > 0 ? Math.min(silence / 1000, 86_400) : 86_400,
    checkIdentity: !node.flag("ignoreSsl"),
    encoding: node.text("encoding"),
    answerField: node.text("result/name") ?? "",
    statusField: node.text("result/code"),
    millisecondsField: node.text("result/response_time"),
    headersField: node.text("result/response_header"),
  };
}

/** Kettle sends nothing unless rows arrive, where Samovar would send one request. */
const request = (settings: MappedStep["settings"], { previous, dialect }: MappingContext): MappedStep => ({
  type: "rest",
  settings,
  common: dialect === "kettle" && previous.length === 0 ? { disabled: true } : undefined,
});

const Rest: StepMapping = (node, context) => {
  refuseOptions(node, context, { trustStoreFile: "A Java trust store", connection_name: "A named REST connection" });
  const listed = (path: string, place: string) =>
    named(node, path).map(({ name, item }) => ({ name, in: place, field: item.text("field") }));
  const method = node.flag("dynamicMethod") ? undefined : (node.text("method") ?? "GET");
  const withoutBody = ["GET", "HEAD", "OPTIONS", ...(context.dialect === "kettle" ? ["DELETE"] : [])];
  if (context.dialect === "kettle" && node.text("proxyHost") && node.text("httpLogin"))
    context.unsupported("Its login may be meant for the proxy or for the server, depending on Kettle's version");
  if (method === "GET" && named(node, "parameters/parameter").length > 0)
    context.differs("Its parameters are sent, which older versions leave out of a GET");
  const settings = {
    ...webSettings(node, context),
    ...(method ? { method } : { methodField: node.text("methodFieldName") }),
    parameters: [
      ...listed("parameters/parameter", "query"),
      ...listed("matrixParameters/matrixParameter", "matrix"),
      ...listed("headers/header", "header"),
    ],
    bodyField: method && withoutBody.includes(method) ? undefined : node.text("bodyField"),
    contentType: contentTypes[node.text("applicationType") ?? ""] ?? "text/plain",
    failOn: "nothing",
  };
  return request(settings, context);
};

const lookedUp = (node: XmlNode, tag: string, place: string) =>
  named(node, `lookup/${tag}`, "parameter").map(({ name, item }) => ({
    name,
    in: item.flag("header") ? "header" : place,
    field: item.text("name"),
  }));

const HTTP: StepMapping = (node, context) => {
  const parameters = [...lookedUp(node, "arg", "query"), ...lookedUp(node, "header", "header")];
  return request({ ...webSettings(node, context), parameters, failOn: "unauthorized" }, context);
};

const HTTPPOST: StepMapping = (node, context) => {
  const bodyField = node.text("requestEntity");
  const encoding = node.text("encoding");
  const parameters = [...lookedUp(node, "query", "query"), ...lookedUp(node, "arg", "form")];
  if (parameters.some((parameter) => parameter.in === "query"))
    context.differs("Its query parameters go in the address, where some versions put them in the body");
  const settings = {
    ...webSettings(node, context),
    method: "POST",
    // A body takes the place of the form.
    parameters: parameters.filter((parameter) => !bodyField || parameter.in !== "form"),
    bodyField,
    bodyIsFile: node.flag("postafile"),
    contentType: encoding ? `text/xml; charset=${encoding}` : "text/xml",
    failOn: "unauthorized",
  };
  return request(settings, context);
};

const Mail: StepMapping = (node, context) => {
  refuseOptions(node, context, { attachContentFromField: "An attachment's content from a field" });
  if (node.child("embeddedimages/embeddedimage")) context.unsupported("Images inside the message are not supported");
  if (node.flag("zip_files")) context.differs("Files are attached as they are, not zipped");
  if (!node.flag("only_comment")) context.differs("The message is the comment alone, with no date or contact added");
  const [signsIn, isDynamic] = [node.flag("use_auth"), node.flag("isFilenameDynamic")];
  const tags = {
    ...{ host: "server", port: "port", from: "replyto", fromName: "replytoname", replyTo: "replyToAddresses" },
    ...{ to: "destination", cc: "destinationCc", bcc: "destinationBCc", subject: "subject", body: "comment" },
    ...(signsIn && { user: "auth_user", password: "auth_password" }),
    ...(isDynamic && { file: "dynamicFieldname", match: "dynamicWildcard" }),
  };
  const security = mailSecurity(node);
  const settings = {
    fromFields: Object.entries(tags).flatMap(([part, tag]) => {
      // The name of the password's field is saved as if it were a password.
      const field = part === "password" ? plainPassword(node.text(tag) ?? "") : node.text(tag);
      return field ? [{ part, field }] : [];
    }),
    ...(!isDynamic && {
      file: filePath(node.text("sourcefilefoldername"), context),
      match: node.text("sourcewildcard"),
    }),
    subfolders: node.flag("include_subfolders"),
    security,
    port: security === "starttls" ? 25 : undefined,
    html: node.flag("use_HTML"),
    priority: node.flag("use_Priority") ? node.text("priority") : undefined,
  };
  return { type: "mail", settings };
};

const SFTPPut: StepMapping = (node, context) => {
  refuseOptions(node, context, { inputIsStream: "Sending a field's content", connection: "A named SFTP connection" });
  if (context.routesErrors) context.unsupported("An error hop cannot take the files that fail to be sent");
  const fileField = node.text("sourceFileFieldName") ?? "";
  const after = node.flag("remove") ? "delete" : node.text("aftersftpput");
  const keeps = after !== "delete" && after !== "move";
  const upload = {
    type: "upload-file",
    settings: {
      ...serverOf(node, "sftp", context),
      fileField,
      folderField: node.text("remoteDirectoryFieldName"),
      nameField: node.text("remoteFilenameFieldName"),
      resultFiles: node.flag(["addFilenameResut", "addFilenameToResult"]) && keeps,
    },
  };
  if (keeps) return upload;
  const clearing = { operation: after, fileField, atOnce: true };
  if (after === "delete") return { before: [upload], type: "process-files", settings: clearing };
  const folder = quoteField(node.text("destinationfolderFieldName") ?? "");
  const target = replaced("moved_to", `${folder} || '/' || regex_replace(${quoteField(fileField)}, '^.*[\\\\/]', '')`);
  const move = { type: "process-files", settings: { ...clearing, targetField: target.field, existing: "replace" } };
  return { ...formulaStep([], { remove: [target.field] }), before: [upload, formulaStep([target]), move] };
};

export default { SFTPPut, Rest, HTTP, HTTPPOST, Mail } satisfies Mappings;
