// The pre-commit hook and the GitHub Action, set up as the manual shows.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Workspace } from "../support/workspace.js";
import { repository, run, tarball, unpack } from "./support.js";

/** The manual's YAML block that has this text. @param {string} text */
function manualBlock(text) {
  const page = fs.readFileSync(`${repository}/docs/install.md`, "utf8");
  const block = [...page.matchAll(/```yaml\n(.*?)```/gs)].find((match) => match[1].includes(text));
  assert.ok(block);
  return block[1];
}

test("the hook stops a commit of a damaged file, and no other", (t) => {
  const files = new Workspace(t);
  const env = { ...files.env, PATH: `${unpack(files.home)}/bin:${process.env.PATH}` };
  const options = { cwd: files.root, env };
  const git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const head = run(["git", "-C", repository, "rev-parse", "HEAD"]).trim();
  files.write(
    ".pre-commit-config.yaml",
    manualBlock("hooks:").replace("URL", `file://${repository}`).replace("COMMIT", head),
  );
  run([...git, "init", "-q"], options);
  run(["pre-commit", "install"], options);

  files.write("-dash.json", "[]");
  files.write("unknown.bin", "\0\x01");
  run([...git, "add", "--", ".", ":!audit/broken.json"], options);
  run([...git, "commit", "-m", "Sound files"], options);
  run([...git, "add", "."], options);
  run([...git, "commit", "-m", "A damaged file"], options, 1);
  assert.match(run(["pre-commit", "run"], options, 1), /audit\/broken\.json:2:\d+: error/);
});

test("the Action's script fails on a damaged file, and reports it", (t) => {
  const files = new Workspace(t);
  /** @param {Record<string, string>} inputs @param {number} status */
  const step = (inputs, status) => {
    const env = {
      ...files.env,
      ...{ PATH: process.env.PATH, RUNNER_TEMP: files.home, GITHUB_PATH: `${files.home}/path` },
      ...{ INPUT_ARCHIVE: tarball, INPUT_PATH: ".", INPUT_POLICY: "", INPUT_CHANGED: "" },
      ...{ INPUT_ACCEPTED: "", INPUT_SARIF: "", ...inputs },
    };
    return run(["bash", `${repository}/packaging/action.sh`], { cwd: files.root, env }, status);
  };
  const output = step({ INPUT_SARIF: "assay.sarif" }, 1);
  assert.match(output, /^::stop-commands::(\S+)\n.*broken\.json:2.*\n::\1::\n$/s);
  assert.equal(JSON.parse(files.read("assay.sarif")).runs[0].results.length, 1);
  const added = fs.readFileSync(`${files.home}/path`, "utf8").trim();
  assert.match(run([`${added}/assay`, "--version"]), /\d+\.\d+/);

  const awkward = files.write("-$(exit 9) ok.json", "[]");
  step({ INPUT_PATH: awkward, INPUT_POLICY: "read-only" }, 0);
  assert.match(step({ INPUT_ARCHIVE: "absent.tar.gz" }, 2), /Set the input 'archive'/);
});

test("actionlint accepts the Action and the manual's use of it", (t) => {
  const files = new Workspace(t);
  files.write("assay/action.yml", fs.readFileSync(`${repository}/action.yml`, "utf8"));
  const steps = manualBlock("uses:").replace("OWNER/assay@COMMIT", "./assay");
  files.write(
    ".github/workflows/check.yml",
    `on: push\njobs:\n  check:\n    runs-on: ubuntu-latest\n    steps:\n${steps.replace(/^(?=.)/gm, "      ")}`,
  );
  run(["git", "init", "-q", files.root]);
  assert.equal(run(["actionlint"], { cwd: files.root }), "");
});
