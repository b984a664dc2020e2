import type { DatabaseType } from "../../../../shared/connection.ts";
import type { Dialect } from "../drivers/driver.ts";
import { mysql } from "./mysql/dialect.ts";
import { oracle } from "./oracle/dialect.ts";
import { postgres } from "./postgres/dialect.ts";
import { sqlite } from "./sqlite/dialect.ts";
import { sqlserver } from "./sqlserver/dialect.ts";

export const dialects: Record<DatabaseType, Dialect> = { sqlite, postgres, mysql, oracle, sqlserver };
