import { sameName } from "./names.ts";

/** Whether a file is named as `scheme://…`, and so is not on this machine. */
export const isAddress = (text: string) => /^(?!file:)(?:[a-z][a-z\d+.-]+:)+\/\//i.test(text);

export const isWebAddress = (text: string) => /^https?:\/\//i.test(text);

/** The scheme and server of an address, as in `s3://bucket`. It is empty for a path. */
export const rootOf = (text: string) => (isAddress(text) ? /^.*?\/\/[^/?#]*/s.exec(text)![0] : "");

/** A web address without its query, and any other location as it is. */
export const withoutQuery = (text: string) => (isWebAddress(text) ? text.split("?", 1)[0] : text);

/** The folder above all servers, where the file browser lists the connections. */
export const SERVERS = "Servers";

/** A connection's name as an address has it. */
export const nameInAddress = (name: string) => name.replace(/[%@:/?#]/g, encodeURIComponent);

/** An address with the new name of the connection that it names, if it names that one. */
export const withConnectionRenamed = (address: string, from: string, to: string) =>
  address.replace(/^(s3[an]?:\/\/[^/@]*@|(?:sftp|ftps?):\/\/)([^/]+)|^(https?:\/\/)([^/:@]+)(?=@)/i, (all, ...parts) =>
    sameName(parts[1] ?? parts[3], nameInAddress(from)) ? (parts[0] ?? parts[2]) + nameInAddress(to) : all,
  );
