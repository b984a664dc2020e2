import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { builtFile } from "../../base/built-file.ts";

// The code editor and the dialogs add style elements as they run.
const contentPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self'",
  "img-src 'self' data: blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const contentTypes: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** A file of the built designer or board with its headers, for Electron and browsers alike. The empty path is its page. */
export async function windowFile(path: string, folder = "window") {
  const name = path || "index.html";
  if (!/^(assets\/)?\w[\w.-]*$/.test(name)) return undefined;
  const body = await readFile(builtFile(`${folder}/${name}`)).catch(() => undefined);
  const headers = {
    "Content-Type": contentTypes[extname(name)] ?? "application/octet-stream",
    "Content-Security-Policy": contentPolicy,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": name.startsWith("assets/") ? "private, max-age=31536000, immutable" : "no-store",
  };
  return body && { body, headers };
}
