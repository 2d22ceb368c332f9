#!/usr/bin/env bash
# Usage: oclgrind.sh PROGRAM [ARGUMENTS...]
# Runs a program in Oclgrind, and fails on a data race, a stray access or a misuse of the API.
set -euo pipefail

log=$(mktemp)
trap 'rm -f "$log"' EXIT

# The simulator is the only device there, whichever one the other tests were asked to use.
unset SINEW_DEVICE
status=0
oclgrind --data-races --uniform-writes --check-api --build-options -cl-opt-disable \
  --log "$log" "$@" || status=$?

# Oclgrind's own exit status ignores what it found.
if [[ -s $log ]]; then
  echo "Oclgrind found faults:"
  head -n 100 "$log"
  exit 1
fi
exit "$status"
