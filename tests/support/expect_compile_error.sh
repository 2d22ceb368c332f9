#!/usr/bin/env bash
# Usage: expect_compile_error.sh FILE COMPILER [FLAGS...]
# Passes if FILE, whose first line is "// error: TEXT", fails to compile with TEXT in the message.
set -euo pipefail

file=$1
shift
expected=$(sed -n '1s|^// error: ||p' "$file")
if [[ -z $expected ]]; then
  echo "$file must start with a line '// error: TEXT'."
  exit 1
fi

# Quoted source lines are dropped, or the text of a static_assert would match without firing.
if output=$(LC_ALL=C "$@" -fsyntax-only "$file" 2>&1); then
  echo "$file compiled, but should have failed with: $expected"
  exit 1
elif [[ $(grep -E 'error|note' <<<"$output" | grep -vE '^ *[0-9]* \|') != *"$expected"* ]]; then
  printf '%s\n\nThe message above lacks: %s\n' "$output" "$expected"
  exit 1
fi
