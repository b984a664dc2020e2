import { expect, test } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { renameConnectionUses } from "../references.ts";
import { createEnvironment } from "./environment.ts";

// Making a location connects nowhere.
const connections = {
  amazon: { type: "s3" },
  lake: { type: "s3", endpoint: "https://lake.invalid:9000", bucket: "raw" },
  partner: { type: "sftp", host: "${PARTNER}", port: 2222, user: "ana@shop" },
  unset: { type: "sftp", host: "${NO_VALUE}" },
  plain: { type: "ftp", protocol: "ftp", host: "files.invalid", user: "ana" },
  safe: { type: "ftp", host: "files.invalid", user: "bo" },
};
const flow = { ...emptyFlow("job", "test"), connections };
const project = { folder: "/project", settings: { paths: { "D:\\data": "s3://raw/data" } } };
const environment = createEnvironment(
  { flow, file: "/project/a.job.yaml", project },
  { variables: { PARTNER: "partner.invalid" } },
);

test.for([
  ["s3://sales/a//b/../c d%20.csv", "s3://sales/a/c d%20.csv"],
  ["s3://raw/", "s3://raw@lake.invalid:9000"],
  ["s3://raw@lake/a", "s3://raw@lake.invalid:9000/a"],
  ["s3://raw@amazon/a", "s3://raw@amazonaws.com/a"],
  ["s3n://s3n/sales/a", "s3://sales/a"],
  ["s3a://sales/../a", "s3://sales/a"],
  ["D:\\data\\in\\a.csv", "s3://raw@lake.invalid:9000/data/in/a.csv"],
  ["sftp://Partner/~/../a", "sftp://ana%40shop@partner.invalid:2222/~/../a"],
  ["sftp://partner.invalid/in/", "sftp://ana%40shop@partner.invalid:2222/in"],
  ["sftp://bo:p%40ss-word@other.invalid:22/a@b", "sftp://bo@other.invalid/a@b"],
  ["ftp://safe/a", "ftps://bo@files.invalid/a"],
  ["ftp://public.invalid/a", "ftp://anonymous@public.invalid/a"],
  ["HTTPS://Site.invalid/a b.csv?x=1#top", "https://site.invalid/a%20b.csv?x=1"],
])("%s is at %s, which stays as it is", ([address, location]) => {
  expect([environment.path(address), environment.path(location)]).toEqual([location, location]);
});

test.for([
  ["s3://key:secret-word@sales/a", "its keys belong in a connection"],
  ["s3://sales@lake/a", "No connection leads to"],
  ["sftp://partnr/a", "The connections are: partner, unset"],
  ["sftp://unset/a", "${NO_VALUE} is not defined"],
  ["sftp://ana:secret/word@host/a", "is not like sftp://connection/path"],
  ["ftps://plain/a", "is not encrypted"],
  ["ftp://files.invalid/a", "plain and safe all fit"],
  ["hdfs://host/a", "cannot read or write files at hdfs:// addresses"],
])("%s is refused", ([address, message]) => {
  expect(() => environment.path(address)).toThrow(message);
  expect(() => environment.path(address)).not.toThrow("secret");
});

test("addresses follow a connection's new name", async () => {
  const files = [
    "sftp://Partner/~/partner",
    "s3://raw@partner/a",
    "s3://partner/a",
    "sftp://ana@partner/a",
    "https://partner@site/a",
  ];
  const steps = [{ name: "Look", type: "files-exist", settings: { files } }];
  const renamed = await renameConnectionUses({ ...flow, steps }, "partner", "a/b");
  expect(renamed.steps[0].settings.files).toEqual([
    "sftp://a%2Fb/~/partner",
    "s3://raw@a%2Fb/a",
    files[2],
    files[3],
    "https://a%2Fb@site/a",
  ]);
});
