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
};
