import { onFirstUse } from "../../base/on-first-use.ts";

const entities = onFirstUse<typeof import("entities")>("entities");

export const escapeXml = (text: string) => entities().escapeUTF8(text);
export const unescapeXml = (text: string) => entities().decodeXML(text);
export const escapeHtml = (text: string) => entities().encodeNonAsciiHTML(text);
export const unescapeHtml = (text: string) => entities().decodeHTML(text);
