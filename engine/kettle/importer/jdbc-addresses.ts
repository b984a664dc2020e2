import type { Connection } from "../../../shared/connection.ts";

/** Where a server is, and the driver's options by their names in small letters. */
export interface Address extends Pick<Connection, "host" | "port" | "database" | "instance" | "sid"> {
  options?: [string, string][];
}

export const portOf = (text?: string) => (text?.includes("${") ? text : Number(text) > 0 ? Number(text) : undefined);

/** Kettle writes `/service` for a service name, a bare or `:` word for a SID, or a whole descriptor. */
function oracleAddress(text: string): Address {
  const part = (key: string) => new RegExp(`\\(\\s*${key}\\s*=\\s*([^()\\s]+)`, "i").exec(text)?.[1];
  if (!text.trimStart().startsWith("("))
    return { database: text.replace(/^[/:]/, ""), sid: !text.startsWith("/") || undefined };
  const options: Address["options"] = /^tcps$/i.test(part("protocol") ?? "") ? [["ssl", "true"]] : [];
  const sid = part("sid");
  return {
    host: part("host"),
    port: portOf(part("port")),
    database: sid ?? part("service_name"),
    sid: !!sid || undefined,
    options,
  };
}

const optionsIn = (text: string) =>
  [...text.matchAll(/([^=&;]+)=([^&;]*)/g)].map(([, key, value]): [string, string] => [key.toLowerCase(), value]);

/** How one family of JDBC drivers spells where a database is. */
export interface AddressSpelling {
  /** Undefined unless the URL names one server or file. */
  inUrl(url: string): Address | undefined;
  /** Kettle puts the database's name at the end of a URL, so people write the driver's options after it. */
  inName(text?: string): Address;
}

function serverUrl(url: string): Address | undefined {
  const [, host, instance, port, database, rest = ""] =
    /\/\/([^:/;?\\,]+)(?:\\([^:/;]+))?(?::([^/;?,]+))?(?:\/([^;?]*))?(?:[;?](.*))?$/s.exec(url) ?? [];
  return host ? { host, instance, port: portOf(port), database, options: optionsIn(rest) } : undefined;
}

const nameBefore = (options: RegExp) => (text?: string) => {
  const [database, rest = ""] = text?.split(options) ?? [];
  return { database, options: optionsIn(rest) };
};

export const usualSpelling: AddressSpelling = { inUrl: serverUrl, inName: nameBefore(/\?(.*)/s) };

export const sqlServerSpelling: AddressSpelling = { inUrl: serverUrl, inName: nameBefore(/;(.*)/s) };

export const sqliteSpelling: AddressSpelling = {
  ...usualSpelling,
  inUrl: (url) =>
    /^jdbc:sqlite:/i.test(url) ? { database: url.slice("jdbc:sqlite:".length).split("?")[0] } : undefined,
};

export const oracleSpelling: AddressSpelling = {
  inUrl(url) {
    const [, host, port, rest] = /@(?:\/\/)?(?:([^:/()]+)(?::(\d+|\$\{\w+\}))?)?([:/(].*)$/s.exec(url) ?? [];
    return rest ? { host, port: portOf(port), ...oracleAddress(rest) } : undefined;
  },
  inName: (text = "") => oracleAddress(text),
};
