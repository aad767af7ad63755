#!/usr/bin/env bash
# The step of action.yml. It leaves `assay` on the PATH of later steps.
set -euo pipefail

# The runner would obey a line of a checked file, or a file's name, that looks like its commands.
resume=$(cat /proc/sys/kernel/random/uuid)
echo "::stop-commands::$resume"
trap 'echo "::$resume::"' EXIT
exec 2>&1

if [ ! -f "$INPUT_ARCHIVE" ]; then
  echo "There is no file '$INPUT_ARCHIVE'. Set the input 'archive' to the path of Assay's tarball."
  exit 2
fi
prefix=$(mktemp -d "$RUNNER_TEMP/assay.XXXXXX")
tar -xz -C "$prefix" --strip-components=1 <"$INPUT_ARCHIVE"
echo "$prefix/bin" >>"$GITHUB_PATH"

check() {
  "$prefix/bin/assay" check "$@" ${INPUT_POLICY:+"--policy=$INPUT_POLICY"} \
    ${INPUT_CHANGED:+"--changed=$INPUT_CHANGED"} ${INPUT_ACCEPTED:+"--accepted=$INPUT_ACCEPTED"} \
    -- "$INPUT_PATH"
}

status=0
check || status=$?
# Written aside, so that the check does not find its own half-written report.
if [ -n "$INPUT_SARIF" ] && [ "$status" != 2 ]; then
  check --format sarif >"$prefix/report" || [ $? = "$status" ]
  mv -T -- "$prefix/report" "$INPUT_SARIF"
fi
exit "$status"
