/** Whether a file is named as `scheme://…`, and so is not on this machine. */
export const isAddress = (text: string) => /^(?!file:)(?:[a-z][a-z\d+.-]+:)+\/\//i.test(text);

export const isWebAddress = (text: string) => /^https?:\/\//i.test(text);

/** The scheme and server of an address, as in `s3://bucket`. It is empty for a path. */
export const rootOf = (text: string) => (isAddress(text) ? /^.*?\/\/[^/?#]*/s.exec(text)![0] : "");

/** A web address without its query, and any other location as it is. */
export const withoutQuery = (text: string) => (isWebAddress(text) ? text.split("?", 1)[0] : text);
