// The HTTP transport: its guards, caps, sessions, streams and shutdown.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { HttpServer, modern, modernMeta, readAll, readResponse } from "./support/http.js";
import { Workspace } from "./support/workspace.js";

/** @param {string} method @param {object} [params] */
const request = (method, params) => ({ jsonrpc: "2.0", id: 0, method, params });
const ping = request("ping");
const cancel = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 0 } };
const post = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n";
const health = "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n";

/** @param {string} method @param {string} [name] */
const modernHeaders = (method, name) => ({
  "MCP-Protocol-Version": modern,
  "Mcp-Method": method,
  ...(name && { "Mcp-Name": name }),
});

/**
 * @param {import("node:test").TestContext} t
 * @param {import("./support/http.js").Settings} [settings]
 */
async function serve(t, settings) {
  const files = new Workspace(t);
  const server = await HttpServer.start(files, settings);
  /** @param {Record<string, string>} headers @param {unknown} body */
  const status = async (headers, body = ping) => (await server.send(body, { headers })).status;
  /** @param {Record<string, string>} headers @param {object} meta */
  const startEndless = (headers = {}, meta = {}) =>
    server.open(
      request("tools/call", { ...files.endlessCall(), _meta: { progressToken: "p", ...meta } }),
      { headers },
    );
  const openSession = async () => {
    const reply = await server.send(request("initialize", { protocolVersion: "2025-11-25" }));
    return { "Mcp-Session-Id": String(reply.headers["mcp-session-id"]) };
  };
  return { files, server, status, startEndless, openSession };
}

test("paths, methods and media types", async (t) => {
  const { server, status } = await serve(t);
  /** @param {string} method @param {string} path */
  const ask = (method, path) => server.send("", { method, path });
  assert.deepEqual((await ask("GET", "/health?x")).last, { status: "ok", service: "assay" });
  assert.deepEqual((await ask("HEAD", "/health")).messages, []);
  assert.equal((await ask("POST", "/health")).status, 405);
  assert.equal((await ask("GET", "/")).status, 404);
  for (const method of ["GET", "DELETE", "OPTIONS"]) {
    assert.equal((await ask(method, "/mcp")).status, 405);
  }
  assert.equal(await status({ "Content-Type": "text/plain" }), 415);
  assert.equal(await status({ "Content-Type": "Application/JSON; charset=utf-8" }), 200);
  assert.equal(await status({ Accept: "text/html" }), 406);
  for (const Accept of ["application/json", "text/event-stream"]) {
    const reply = await server.send(ping, { headers: { Accept } });
    assert.deepEqual([reply.headers["content-type"], reply.last.result], [Accept, {}]);
  }
});

test("the status follows the message", async (t) => {
  const { server, status } = await serve(t);
  assert.equal((await server.send("{")).last.error.code, -32700);
  for (const body of ["{", "", "[]", "5", { id: 1 }]) {
    assert.equal(await status({}, body), 400);
  }
  assert.equal(await status({}, cancel), 202);
  assert.equal(await status({}, request("no/such")), 200);
  assert.equal(await status({ "MCP-Protocol-Version": "1999-01-01" }), 400);
  assert.equal((await server.send([ping, cancel, { ...ping, id: 1 }])).last.length, 2);
  for (const revision of ["2025-06-18", modern]) {
    assert.equal(await status({ "MCP-Protocol-Version": revision }, [ping]), 400);
  }
});

test("a modern request's headers must agree with its body", async (t) => {
  const { server, status } = await serve(t);
  const name = "inspect_file";
  const call = request("tools/call", {
    name,
    arguments: { path: "orders.csv" },
    _meta: modernMeta,
  });
  assert.equal(await status(modernHeaders("tools/call", name), call), 200);
  assert.equal(await status(modernHeaders("tools/call", `=?base64?${btoa(name)}?=`), call), 200);
  for (const headers of [{}, modernHeaders("tools/call"), modernHeaders("tools/list", name)]) {
    const reply = await server.send(call, { headers });
    assert.deepEqual([reply.status, reply.last.id, reply.last.error.code], [400, 0, -32020]);
  }
  assert.equal((await server.send([call])).last[0].error.code, -32600);
  assert.equal(await status(modernHeaders("ping")), 400);
  assert.equal(await status(modernHeaders("ping"), request("ping", { _meta: modernMeta })), 404);
});

test("only loopback names are allowed in Host and Origin", async (t) => {
  const { status } = await serve(t);
  for (const name of ["localhost", "LOCALHOST:1", "127.0.0.1:3000", "[::1]", "[::1]:80"]) {
    assert.equal(await status({ Host: name, Origin: `http://${name}` }), 200, name);
  }
  for (const name of ["a.example", "localhost.a.example", "localhost:80@a.example", "127.0.0.10"]) {
    assert.equal(await status({ Host: name }), 403, name);
    assert.equal(await status({ Origin: `https://${name}` }), 403, name);
  }
  assert.equal(await status({ Origin: "null" }), 403);
  assert.equal(await status({ Origin: "" }), 403);
});

test("a token is demanded, and never shown", async (t) => {
  const files = new Workspace(t);
  const token = "0123456789-only-for-this-test";
  const flags = ["--token-file", files.write("token.txt", `${token}\n`), "-l", "debug"];
  const policy = 'server.allowed_hosts = ["data.example"]';
  const server = await HttpServer.start(files, { flags, policy });
  for (const Authorization of ["", "Bearer", token, `Basic ${token}`, `Bearer ${token}x`]) {
    const reply = await server.send(ping, { headers: { Authorization } });
    assert.equal(reply.status, 401);
    assert.match(String(reply.headers["www-authenticate"]), /^Bearer/);
  }
  assert.equal((await server.send("", { method: "GET", path: "/health" })).status, 200);
  const headers = { Authorization: `bearer ${token}`, Host: "data.example:443" };
  const read = request("tools/call", { name: "inspect_file", arguments: { path: "token.txt" } });
  assert.match((await server.send(read, { headers })).last.result.content[0].text, /withheld/);
  await server.stop();
  assert.match(server.stderr, /warn: refused a request with 401/);
  Object.assign(files.env, { ASSAY_TOKEN: token });
  const shown = files.run("policy", "show", ...flags) + JSON.stringify(files.loggedCalls());
  assert.ok(!(shown + server.stderr).includes(token));
});

test("a port that is taken is named", async (t) => {
  const { files, server } = await serve(t);
  const second = new HttpServer(files, {}, server.port);
  assert.equal((await second.ended)[0], 2);
  assert.match(second.stderr, new RegExp(`port ${server.port} .* already in use`));
});

test("only its own session cancels a legacy call", async (t) => {
  const { files, server, status, startEndless, openSession } = await serve(t);
  const [mine, other] = [await openSession(), await openSession()];
  const stream = await startEndless(mine);
  assert.equal(await status(other, cancel), 202);
  assert.equal(await status({}, cancel), 202);
  for (let events = 0; events < 3; ++events) {
    assert.match(String((await once(stream, "data"))[0]), /notifications\/progress/);
  }
  stream.pause();
  assert.deepEqual(files.loggedCalls(), []);
  assert.equal(await status(mine, cancel), 202);
  assert.ok((await readResponse(stream)).messages.every((message) => message.method));
  await files.logs("cancelled");

  assert.equal(await status(mine, [ping]), 400);
  assert.equal((await server.send("", { method: "DELETE", headers: mine })).status, 200);
  assert.deepEqual([await status(mine), await status(other)], [404, 200]);
});

test("hanging up cancels a modern call, and not a legacy one", async (t) => {
  const { files, startEndless } = await serve(t, { policy: "limits.timeout_ms = 2000" });
  (await startEndless(modernHeaders("tools/call", "inspect_file"), modernMeta)).destroy();
  await files.logs("cancelled");
  (await startEndless()).destroy();
  await files.logs("timeout");
});

test("requests follow each other on one connection, in any framing", async (t) => {
  const { server } = await serve(t);
  const body = JSON.stringify(ping);
  const socket = await server.connect(
    `${post}Expect: 100-continue\r\nContent-Length: ${body.length}\r\n\r\n`,
  );
  assert.match((await once(socket, "data"))[0], /^HTTP\/1.1 100/);
  const chunk = `${body.length.toString(16)}\r\n${body}\r\n0\r\n\r\n`;
  socket.write(`${body}${post}Transfer-Encoding: chunked\r\n\r\n${chunk}${health}nonsense\r\n\r\n`);
  assert.deepEqual((await readAll(socket)).match(/(?<=HTTP\/1.1 )\d+/g), [
    "200",
    "200",
    "200",
    "400",
  ]);

  // The body of a refused request is not a request.
  const refused = `POST /none HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${health.length}\r\n\r\n`;
  assert.doesNotMatch(await readAll(await server.connect(refused + health)), /200 OK/);
});

test("sizes are capped", async (t) => {
  const { server, status } = await serve(t, { policy: "limits.request_mb = 1" });
  const largest = JSON.stringify(ping).padEnd(2 ** 20);
  assert.equal(await status({}, largest), 200);
  assert.equal(await status({}, `${largest} `), 413);
  assert.equal(await status({ "Transfer-Encoding": "chunked" }, `${largest} `), 413);
  assert.equal(await status({ Padding: "x".repeat(20_000) }), 431);

  const unfinished = `${post}Content-Length: ${largest.length}\r\n\r\n${largest.slice(0, -1)}`;
  const sockets = await Promise.all([1, 2, 3].map(() => server.connect(unfinished)));
  assert.match(await Promise.race(sockets.map(readAll)), /^HTTP\/1.1 503.*busy: other large/s);
  assert.equal(await status({}), 200);
});

test("a silent client loses its place", async (t) => {
  const { server } = await serve(t, { policy: "server.idle_ms = 300" });
  assert.equal(await readAll(await server.connect("")), "");
  for (const start of [post, `${post}Content-Length: 9\r\n\r\n{`]) {
    assert.match(await readAll(await server.connect(start)), /^HTTP\/1.1 408/);
  }
});

test("a client beyond the cap is told that the server is busy, until a place is free", async (t) => {
  const { server, status } = await serve(t, { policy: "server.max_connections = 1" });
  const holder = await server.connect(health);
  await once(holder, "data");
  const reply = await server.send(ping);
  assert.deepEqual([reply.status, reply.headers["retry-after"]], [503, "1"]);
  assert.match(reply.last.error.message, /^busy: .*server\.max_connections/);
  holder.destroy();
  for (let tries = 0; (await status({})) !== 200; ++tries) {
    assert.ok(tries < 1000);
  }
});

test("SIGTERM answers what is open, and ends the server cleanly", async (t) => {
  const { files, server, status, startEndless } = await serve(t, {
    policy: "server.max_calls = 1",
  });
  const idle = await server.connect("");
  const listen = request("subscriptions/listen", { notifications: {}, _meta: modernMeta });
  const subscription = await server.open(listen, { headers: modernHeaders(listen.method) });
  const call = await startEndless();
  assert.equal(await status({}, request("tools/call", { name: "inspect_file" })), 503);

  assert.equal(await server.stop(), 0);
  assert.equal(await readAll(idle), "");
  assert.equal((await readResponse(call)).last.result.isError, true);
  const [first, last] = (await readResponse(subscription)).messages;
  assert.equal(first.method, "notifications/subscriptions/acknowledged");
  assert.equal(last.result._meta["io.modelcontextprotocol/subscriptionId"], 0);
  await files.logs("cancelled");
});
