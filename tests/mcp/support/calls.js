// One real call of each tool, with a check of its result.
import assert from "node:assert/strict";

import { orders, sha256 } from "./workspace.js";

/**
 * @typedef {(tool: string, args: Record<string, unknown>) => Promise<any>} Call
 * @typedef {(call: Call, files: import("./workspace.js").Workspace) => Promise<void>} Check
 */

/**
 * Calls tools through an official client, and gives the JSON of each result.
 * @param {{callTool(params: any): Promise<any>}} client
 * @returns {Call}
 */
export function caller(client) {
  return async (name, args) => {
    const reply = await client.callTool({ name, arguments: args });
    assert.ok(!reply.isError, `${name}: ${reply.content[0].text}`);
    const result = JSON.parse(reply.content[0].text);
    assert.deepEqual(reply.structuredContent ?? result, result);
    return result;
  };
}

const schema = { type: "object", properties: { age: { type: "integer", minimum: 0 } } };
const source = "orders";
const table = { source, table: "orders" };

/** Registers a filter, and gives its id. @param {Call} call @returns {Promise<string>} */
async function sumFilter(call) {
  const code = 'def filter_item(data):\n    return str(sum(data["a"]))';
  return (await call("register_filter", { code })).filter_id;
}

/** @type {Record<string, Check>} */
export const checks = {
  async scan_data(call) {
    const { summary } = (await call("scan_data", { path: "audit" })).result;
    assert.deepEqual([summary.valid, summary.invalid], [2, 1]);
  },
  async generate_report(call) {
    const { result } = await call("generate_report", { path: "audit" });
    assert.equal(result.report_type, "datadoctor-scan-report");
    assert.match(result.files[0].path, /broken\.json$/);
  },
  async inspect_file(call) {
    const { result } = await call("inspect_file", { path: "orders.csv" });
    assert.deepEqual([result.format, result.sha256], ["csv", sha256(orders)]);
  },
  async detect_corruption(call) {
    const { result } = await call("detect_corruption", { path: "audit/broken.json" });
    assert.deepEqual([result.valid, result.line], [false, 2]);
  },
  async diagnose_errors(call) {
    const { result } = await call("diagnose_errors", { path: "audit/broken.json" });
    assert.equal(result.diagnosis.status, "structural_validation_failed");
  },
  async verify_integrity(call) {
    const args = { path: "orders.csv", expected_sha256: sha256(orders) };
    assert.equal((await call("verify_integrity", args)).result.integrity_verified, true);
  },
  async find_duplicates(call, files) {
    const { groups } = (await call("find_duplicates", { path: "audit" })).result;
    assert.deepEqual(
      groups[0].paths,
      ["audit/copy.json", "audit/good.json"].map((name) => files.path(name)),
    );
  },
  async compare_versions(call, files) {
    const paths = {
      left_path: files.write("a.txt", "old\n"),
      right_path: files.write("b.txt", "new\n"),
    };
    assert.match((await call("compare_versions", paths)).result.text_diff, /^-old\n\+new$/m);
  },
  async verify_baseline(call, files) {
    files.write("drop/a.txt", "new\n");
    const baseline_path = files.write("drop.sha256", `${sha256("old\n")}  a.txt\n`);
    const { result } = await call("verify_baseline", { path: "drop", baseline_path });
    assert.equal(result.changes[0].message, "a.txt changed");
  },

  async preview_repair(call, files) {
    const path = files.write("preview.json", "[1,]");
    const { result } = await call("preview_repair", { path, strategy: "json_syntax" });
    assert.equal(result.edits.length, 1);
    assert.equal(files.read("preview.json"), "[1,]");
  },
  async repair_data(call, files) {
    const path = files.write("repair.json", "[1,]");
    const args = { path, strategy: "json_syntax", confirm: true, expected_sha256: sha256("[1,]") };
    const { result } = await call("repair_data", args);
    assert.deepEqual(JSON.parse(files.read("repair.json")), [1]);
    assert.equal(result.final_sha256, sha256(files.read("repair.json")));
    assert.equal(files.read("repair.json.datadoctor.bak"), "[1,]");
  },

  async validate_json(call) {
    const { data } = await call("validate_json", { schema, instance: { age: -1 } });
    assert.deepEqual([data.valid, data.errors[0].path], [false, "/age"]);
  },
  async explain_validation(call) {
    const { errors } = (await call("validate_json", { schema, instance: { age: -1 } })).data;
    const { explanations } = (await call("explain_validation", { errors })).data;
    assert.equal(explanations[0].error, "must be >= 0");
  },
  async repair_json(call) {
    const { data } = await call("repair_json", { schema, instance_or_text: "{age: '7',}" });
    assert.deepEqual(data.repaired, { age: 7 });
  },

  async list_sources(call) {
    assert.match(JSON.stringify((await call("list_sources", {})).sources), /"name":"orders"/);
  },
  async describe_source(call) {
    const [{ columns }] = (await call("describe_source", { source })).tables;
    assert.deepEqual([columns[3].name, columns[3].masked], ["email", true]);
  },
  async list_tables(call) {
    const [{ name, row_count }] = (await call("list_tables", { source })).tables;
    assert.deepEqual([name, row_count], ["orders", 3]);
  },
  async describe_table(call) {
    const { sample_rows: rows } = await call("describe_table", table);
    assert.match(rows[1].join(), /^2,Lima,20,tok_\w+$/);
  },
  async preview_table(call) {
    const { rows } = await call("preview_table", { ...table, limit: 1 });
    assert.match(rows.join(";"), /^1,Oslo,10,tok_\w+$/);
  },
  async export_query(call, files) {
    const sql = "SELECT city FROM orders ORDER BY total LIMIT 1";
    const { row_count } = await call("export_query", {
      source,
      sql,
      path: files.path("out/a.csv"),
    });
    assert.deepEqual([row_count, files.read("out/a.csv")], [1, "city\nOslo\n"]);
  },
  async run_query(call) {
    const sql = "SELECT city, sum(total) FROM orders GROUP BY city ORDER BY city";
    assert.deepEqual((await call("run_query", { source, sql })).rows, [
      ["Lima", 20],
      ["Oslo", 22],
    ]);
  },
  async profile_table(call) {
    assert.equal((await call("profile_table", table)).columns[1].distinct, 2);
  },
  async table_stats(call) {
    assert.equal((await call("table_stats", table)).columns[2].mean, 14);
  },
  async profile_dataset(call) {
    const { result } = await call("profile_dataset", { path: "orders.csv" });
    assert.equal(result.column_profiles[2].numeric_max, "20");
  },

  async register_filter(call) {
    assert.match(await sumFilter(call), /^[0-9a-f-]{36}$/);
  },
  async run_filter(call, files) {
    const args = { filter_id: await sumFilter(call), file_path: files.path("audit/good.json") };
    assert.equal((await call("run_filter", args)).result_text, "3");
  },
  async convert_file(call, files) {
    const { bytes_written } = await call("convert_file", {
      filter_id: await sumFilter(call),
      source_file_path: files.path("audit/good.json"),
      destination_file_path: files.path("out/sum.txt"),
    });
    assert.deepEqual([bytes_written, files.read("out/sum.txt")], [1, "3"]);
  },
};
