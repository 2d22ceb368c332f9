#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest:
#   tests/run.sh -R runtime
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

install_build_packages_and catch2 chromium libeigen3-dev libopenmpi-dev oclgrind \
  openmpi-bin python3 python3-protobuf
install_driver_if_missing

if [[ -z ${SINEW_DATA_DIR:-} && -d ../shared/data ]]; then
  SINEW_DATA_DIR=$(cd ../shared/data && pwd)
  export SINEW_DATA_DIR
fi

configure -DSINEW_BUILD_TESTS=ON -DSINEW_BUILD_EXAMPLES=ON
build all
ctest --test-dir "$build_dir" --parallel "$jobs" --output-on-failure --no-tests=error "$@"
