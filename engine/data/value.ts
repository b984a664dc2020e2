import type { Failure } from "../../shared/run.ts";

/**
 * One value inside the engine. Each has one form, so `===` and `Map` compare values of a type rightly (binary aside).
 *
 * | Type                    | Usually                                             | Otherwise (wide)              |
 * | ----------------------- | --------------------------------------------------- | ----------------------------- |
 * | text                    | string                                              |                               |
 * | integer                 | a safe integer                                      | bigint                        |
 * | decimal                 | the nearest number, for up to 15 significant digits | a plain string, no idle zeros |
 * | float                   | number, never NaN                                   | the string `NaN`              |
 * | boolean                 | boolean                                             |                               |
 * | date, datetime, instant | microseconds since 1970, a safe integer             | bigint                        |
 * | binary                  | Uint8Array                                          |                               |
 *
 * A date is its midnight, and a datetime counts as if its wall clock were UTC's. Decimals and times may
 * also be `NonFinite`.
 */
export type Value = string | number | bigint | boolean | Uint8Array | null;

/** A value that a number cannot hold exactly. */
export type Wide = bigint | string;

/** Marks a row of the batch in hand as failed. The runtime removes it from whatever is made of that batch. */
export type Reject = (row: number, failure: Failure) => void;
