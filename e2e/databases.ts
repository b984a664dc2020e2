import mysql from "mysql2/promise";
import pg from "pg";

/** Runs statements on a test server, and gives the rows of the last. */
export async function sql({ address }, ...statements) {
  const isPostgres = address.startsWith("postgres");
  const client = isPostgres
    ? new pg.Client(address)
    : await mysql.createConnection({ uri: address, rowsAsArray: true });
  if (isPostgres) await client.connect();
  try {
    let rows;
    for (const text of statements)
      rows = isPostgres ? (await client.query({ text, rowMode: "array" })).rows : (await client.query(text))[0];
    return rows;
  } finally {
    await client.end();
  }
}

/** Opens a project whose connection `db` is the server. */
export function openWithServer(designer, { address, variables }, files) {
  const { DB_HOST: host, DB_PORT, DB_NAME: database, DB_USER: user, DB_PASSWORD } = variables;
  const type = new URL(address).protocol.slice(0, -1);
  const db = { type, host, port: Number(DB_PORT), database, user, password: "${DB_PASSWORD}" };
  designer.env.DB_PASSWORD = DB_PASSWORD;
  return designer.open({ "samovar.yaml": JSON.stringify({ samovar: 1, connections: { db } }), ...files });
}

/** For each kind of server, its column types, each with a value as SQL spells it. */
export const columnTypes = {
  postgres: {
    bigint: "9223372036854775807",
    integer: "-2147483648",
    smallint: "32767",
    "numeric(38,12)": "12345678901234567890123456.123456789012",
    numeric: "0.1",
    real: "1.5",
    "double precision": "1e300",
    money: "12.34",
    boolean: "true",
    text: "'é😀'",
    "varchar(5)": "'abc'",
    "char(3)": "'abc'",
    bytea: "'\\x00ff'",
    date: "'0001-01-01'",
    time: "'23:59:59.999999'",
    timetz: "'10:00:00+02'",
    timestamp: "'9999-12-31 23:59:59.999999'",
    timestamptz: "'2024-03-31 01:30:00+00'",
    interval: "'1 day 02:00:00'",
    uuid: "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'",
    json: `'{"a": 1}'`,
    jsonb: `'{"a": 9223372036854775807}'`,
    xml: "'<a/>'",
    inet: "'192.0.2.1'",
    cidr: "'192.0.2.0/24'",
    macaddr: "'08:00:2b:01:02:03'",
    "bit(4)": "B'0101'",
    "varbit(8)": "B'011'",
    "integer[]": "'{1,NULL}'",
    int4range: "'[1,5)'",
    point: "'(1,2)'",
    tsvector: "'a b'",
    oid: "4294967295",
  },
  mysql: {
    bigint: "9223372036854775807",
    "bigint unsigned": "18446744073709551615",
    int: "-2147483648",
    mediumint: "8388607",
    smallint: "32767",
    tinyint: "-128",
    boolean: "1",
    "decimal(38,12)": "12345678901234567890123456.123456789012",
    float: "1.5",
    double: "1e300",
    "bit(4)": "b'0101'",
    "char(3)": "'abc'",
    "varchar(5)": "'abc'",
    text: "'é😀'",
    longtext: "'long'",
    "binary(2)": "x'00ff'",
    "varbinary(4)": "x'00ff'",
    blob: "x'00ff'",
    date: "'1000-01-01'",
    "time(6)": "'-838:59:58.999999'",
    "datetime(6)": "'9999-12-31 23:59:59.999999'",
    "timestamp(6) null": "'2024-03-31 01:30:00'",
    year: "2024",
    "enum('a','b')": "'b'",
    "set('a','b')": "'a,b'",
    json: `'{"a": 1}'`,
    inet6: "'2001:db8::1'",
    uuid: "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'",
    point: "POINT(1, 2)",
  },
};
