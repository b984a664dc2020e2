export const optionalText = (given: unknown): string | undefined =>
  given === undefined || given === null ? undefined : String(given as string);
