#!/bin/sh
# mpirun.sh RANKS COMMAND...: Open MPI's launcher, on this machine alone, however few its cores and
# whoever the user. A job that hangs is ended.
ranks=$1
shift
# Open MPI leaks from modules that it unloads, which no suppression can name.
export ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0"
exec mpirun --quiet --allow-run-as-root --oversubscribe --bind-to none --timeout 600 \
  --mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none -n "$ranks" "$@"
