#!/usr/bin/env bash
# Usage: expect_compile_error.sh FILE COMPILER [FLAGS...]
# Passes if FILE, whose first line is "// error: TEXT", fails to compile with TEXT in the first error.
set -euo pipefail

file=$1
shift
expected=$(sed -n '1s|^// error: ||p' "$file")
if [[ -z $expected ]]; then
  echo "$file must start with a line '// error: TEXT'."
  exit 1
fi


if output=$(LC_ALL=C "$@" -fsyntax-only "$file" 2>&1); then
  echo "$file compiled, but should have failed with: $expected"
  exit 1
elif [[ $(grep -m 1 ': error: ' <<<"$output") != *"$expected"* ]]; then
  printf '%s\n\nThe first error above lacks: %s\n' "$output" "$expected"
  exit 1
fi
