// The tarball in a root that has only glibc 2.28, for a user without privileges.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { exercise } from "../support/suite.js";
import { Workspace } from "../support/workspace.js";
import { repository, run, start, tarball, unpack } from "./support.js";

const glibc = `${process.env.ASSAY_CONDA}/x86_64-conda-linux-gnu/sysroot/lib64`;
const glibcFiles = [
  ...["ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0"],
  ...["libresolv.so.2", "librt.so.1", "libutil.so.1"],
];

/** The words that run a program in that root, with Assay in /opt. @param {Workspace} files */
function bareRoot(files) {
  return [
    ...["bwrap", "--unshare-all", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"],
    ...glibcFiles.flatMap((name) => ["--ro-bind", `${glibc}/${name}`, `/lib64/${name}`]),
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--die-with-parent"],
    ...["--ro-bind", unpack(files.home), "/opt", "--bind", files.home, files.home],
    ...["--chdir", files.root, "--clearenv"],
    ...Object.entries(files.env).flatMap((variable) => ["--setenv", ...variable]),
  ];
}

const filter = `def filter_item(data):
    total = sum(decimal.Decimal(row["total"]) for row in data)
    digest = hashlib.sha256("é".encode("cp1252")).hexdigest()[:4]
    day = datetime.datetime.strptime("2026-03-01", "%Y-%m-%d").day
    return yaml.safe_dump([str(total), digest, day, unicodedata.name("é"), statistics.mean([1, 3])])
`;

/** @type {[words: string[], status: number, output: RegExp][]} */
const commands = [
  [["scan", "examples", "--deep"], 1, /refunds\.csv/],
  [["scan", "examples", "--format", "html"], 1, /<html/],
  [["check", "entity.xml"], 1, /error\[xml\./],
  [["check", "japanese.xml", "a.yaml", "a.toml", "orders.csv.gz"], 0, /valid/],
  [["split", "orders.csv", "--schema", "s.json", "--good", "g.csv", "--bad", "b.csv"], 1, /2/],
  [["dups", "examples"], 1, /stock-copy\.csv/],
  [["diff", "orders.csv", "g.csv"], 1, /^-2,Lima/m],
  [["profile", "examples/budget.xlsx"], 0, /department/],
  [["query", "SELECT sum(total) FROM orders", "orders.csv", "-o", "sum.parquet"], 0, /^/],
  [["query", "SELECT * FROM sum", "sum.parquet"], 0, /42/],
  [["query", "SELECT count(*) > 0 AS some FROM customers", "examples/shop.db"], 0, /some\s+1/],
  [["privacy", "orders.csv"], 0, /email/],
  [["repair", "examples/settings.json", "--write"], 0, /settings\.json/],
  [["filter", "sum.py", "orders.csv"], 0, /'42'\n- de2e\n- 1\n- LATIN SMALL .*\n- 2\n/],
  [["baseline", "save", "audit", "--file", "baseline.json"], 0, /3 files/],
  [["baseline", "verify", "audit", "--file", "baseline.json"], 0, /3/],
  [["serve", "--root", ".", "--print-config", "cursor"], 0, /"\/opt\/bin\/assay"/],
  [["call", "inspect_file", '{"path": "orders.csv"}', "--root", "."], 0, /"format":"csv"/],
  [["plugins", "list"], 0, /python/],
  [["plugins", "check", "/opt/lib/assay/plugins/csv.so", "orders.csv"], 0, /csv/],
  [["policy", "show"], 0, /Landlock/],
  [["policy", "check", "--policy", "read-only"], 0, /./],
  [["token", "finance"], 0, /token_sha256/],
  [["log", "verify"], 0, /./],
  [["log", "show", "--file", "orders.csv"], 0, /inspect_file/],
];

test("every command works in a root that holds nothing else", async (t) => {
  const files = new Workspace(t);
  const assay = [...bareRoot(files), "/opt/bin/assay"];
  fs.cpSync(`${repository}/docs/examples`, files.path("examples"), { recursive: true });
  files.write("sum.py", filter);
  const fields = [{ name: "city", constraints: { enum: ["Oslo"] } }];
  files.write("s.json", JSON.stringify({ fields, fieldsMatch: "subset" }));
  files.write("entity.xml", '<!DOCTYPE a [<!ENTITY b "<c>">]><a>&b;</a>');
  files.write("a.yaml", "a: 1\n");
  files.write("a.toml", "a = 1\n");
  const japanese = '<?xml version="1.0" encoding="Shift_JIS"?><a>\x93\xfa</a>';
  fs.writeFileSync(files.path("japanese.xml"), japanese, "latin1");
  fs.writeFileSync(files.path("orders.csv.gz"), gzipSync(files.read("orders.csv")));

  for (const [words, status, output] of commands) {
    await t.test(words.join(" "), () =>
      assert.match(run([...assay, ...words], {}, status), output),
    );
  }
  const page = fs.readFileSync(`${repository}/docs/commands.md`, "utf8");
  const untried = [...page.matchAll(/^\| `assay ([a-z]+(?: [a-z]+)?)/gm)]
    .map((match) => match[1])
    .filter((name) => !commands.some(([words]) => words.join(" ").startsWith(name)));
  assert.deepEqual(untried, []);
});

test("every tool works in a root that holds nothing else", async (t) => {
  const files = new Workspace(t);
  const [command, ...args] = [...bareRoot(files), "/opt/bin/assay", "serve", ...files.grants];
  await exercise(t, await start(files, { command, args }), files);
});

test("every library finds all that it needs in glibc 2.28 and the package", (t) => {
  const files = new Workspace(t);
  const root = bareRoot(files);
  const found = run(["find", "lib", "-name", "*.so*"], { cwd: `${files.home}/moved here` });
  // Python's own modules take their symbols from the process.
  const libraries = found.split("\n").filter((name) => name && !name.includes("/python3"));
  assert.ok(libraries.length > 40);
  const binding = ["LD_TRACE_LOADED_OBJECTS", "LD_BIND_NOW", "LD_WARN"].flatMap((name) => [
    ...["--setenv", name, "1"],
  ]);
  for (const name of libraries) {
    const loader = ["/lib64/ld-linux-x86-64.so.2", "--library-path", "/opt/lib/assay/runtime"];
    const listed = run([
      "sh",
      "-c",
      '"$@" 2>&1',
      "sh",
      ...root,
      ...binding,
      ...loader,
      `/opt/${name}`,
    ]);
    assert.doesNotMatch(listed, /not found|undefined symbol/, name);
  }
});

test("anyone may read the files, and none looks in the folder that it was built in", (t) => {
  for (const line of run(["tar", "-tvzf", tarball]).trim().split("\n")) {
    assert.match(line, /^[-d]rw[-x]r-[-x]r-[-x] 0\/0 /);
  }
  const prefix = unpack(new Workspace(t).home);
  // A header's name, in a library's error messages, is never opened.
  run(["grep", "-rlP", `\\Q${process.env.ASSAY_CONDA}\\E(?!/include/)`, prefix], {}, 1);
});

test("each licence that is listed has its text", (t) => {
  const folder = `${unpack(new Workspace(t).home)}/share/doc/assay/licences`;
  const page = fs.readFileSync(`${folder}/README.md`, "utf8");
  const names = [...page.matchAll(/^\| ([a-z]\S*) \|/gm)].map((match) => match[1]);
  for (const name of ["python", "openssl", "libstdcxx", "libcurl", "xerces-c", "fmt"]) {
    assert.ok(names.includes(name), name);
  }
  for (const name of names.filter((listed) => listed !== "libsqlite")) {
    assert.notDeepEqual(fs.readdirSync(path.join(folder, name)), [], name);
  }
  assert.match(fs.readFileSync(`${folder}/duckdb.txt`, "utf8"), /DuckDB/);
});
