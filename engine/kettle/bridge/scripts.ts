// Scripts for the JavaScript that every Kettle has. Its oldest engine knows no JSON, `let` or arrow functions.

/** A value as a script spells it. */
export const literal = (value: unknown) =>
  JSON.stringify(value).replace(/[\u2028\u2029]/g, (character) => `\\u${character.charCodeAt(0).toString(16)}`);

export const PRELUDE = `var kettle = Packages.org.pentaho.di;
function writing(path, work) {
  var out = new java.io.DataOutputStream(new java.util.zip.GZIPOutputStream(new java.io.FileOutputStream(path)));
  work(out);
  out.close();
}
`;
