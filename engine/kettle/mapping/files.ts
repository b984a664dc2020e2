import type { FileFact } from "../../connectors/files/file-facts.ts";
import { bucketAddress, loginAddress } from "./addresses.ts";
import type { MappingContext } from "./mapping.ts";
import { withHexCharacters } from "./values.ts";
import type { XmlNode } from "./xml.ts";

const schemeOf = (path = "") => /^(?!file:)([a-z][a-z\d]+):(\/\/|file:|\$\{)/i.exec(path)?.[1];

/** The path of what must be on this machine, such as a program. An address is reported. */
export function localPath(path: string | undefined, context: MappingContext): string | undefined {
  const scheme = schemeOf(path);
  if (scheme) context.unsupported(`This file must be on the machine itself, and cannot be reached through ${scheme}:`);
  return path;
}

/** The path or address of a file. One in a file system of Kettle's that Samovar lacks, such as `hdfs://`, is reported. */
export function filePath(path: string | undefined, context: MappingContext): string | undefined {
  const scheme = schemeOf(path)?.toLowerCase();
  if (!path || !scheme || /^https?$/.test(scheme)) return path;
  if (/^s3[an]?$/.test(scheme)) return bucketAddress(path, context);
  if (/^(sftp|ftps?)$/.test(scheme)) return loginAddress(path, context);
  context.unsupported(`Files cannot be reached through ${scheme}:`);
  return path;
}

/** `file` or `files`, from a step's list of files and folders: repeated tags in one `<file>`, or Hop's one for each. */
export function fileList(node: XmlNode, context: MappingContext) {
  const files = node.all("file", "files/file").flatMap((list) =>
    list.all("name").flatMap((name, index) => {
      const part = (tag: string) => list.all(tag)[index]?.content || undefined;
      const choice = {
        path: filePath(name.content, context),
        match: part("filemask"),
        except: part("exclude_filemask"),
        subfolders: part("include_subfolders") === "Y",
        optional: part("file_required") !== "Y",
      };
      return choice.path ? [choice] : [];
    }),
  );
  // Most steps fail when they find no file at all, so a lone file is required whatever its flag says.
  const [first] = files;
  return files.length === 1 && !first.match && !first.except && !first.subfolders ? { file: first.path } : { files };
}

const factTags: [FileFact, ...tags: string[]][] = [
  ["name", "shortFileFieldName"],
  ["extension", "extensionFieldName"],
  ["folder", "pathFieldName"],
  ["size", "sizeFieldName"],
  ["hidden", "hiddenFieldName"],
  ["modified", "lastModificationTimeFieldName"],
  ["url", "uriNameFieldName"],
  ["root-url", "rootUriNameFieldName"],
];

/** The `fileFields` for the "Additional output fields" of a step that reads files. */
export function additionalFileFields(node: XmlNode): { name: string; value: FileFact }[] {
  return factTags.flatMap(([value, ...tags]) => {
    const name = node.text(...tags);
    return name ? [{ name, value }] : [];
  });
}

/** A separator, enclosure or escape. An empty tag means none. */
export const markOf = (node: XmlNode, tag: string) => withHexCharacters(node.text(tag) ?? "");

export function compressionOf(text: string | undefined, context: MappingContext): "none" | "gzip" | "zip" {
  const name = text?.toLowerCase() ?? "none";
  if (name === "gzip" || name === "zip") return name;
  if (name !== "none") context.unsupported(`${text} compression is not supported`);
  return "none";
}

export function trimOf(field: XmlNode): "left" | "right" | "both" | undefined {
  return (["left", "right", "both"] as const).find((side) => side === field.text("trim_type")?.toLowerCase());
}

/** The date mask for the options that add the date and time to an output file's name. `file` holds them. */
export function stampOf(file: XmlNode | undefined, time = "_HHmmss"): string | undefined {
  const format = file?.flag("SpecifyFormat") ? file.text("date_time_format") : undefined;
  const [hasDate, hasTime] = ["date", "time"].map((part) => file?.flag([`add_${part}`, `add${part}`]));
  return format ?? (`${hasDate ? "_yyyyMMdd" : ""}${hasTime ? time : ""}` || undefined);
}
