#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest:
#   tests/run.sh -R runtime
# With SINEW_PACKAGE_PYTHON set to nothing, the Python package is left out.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

install_build_packages_and catch2 chromium dpkg-dev file libeigen3-dev libopenmpi-dev oclgrind \
  openmpi-bin python3 python3-dev python3-protobuf python3-venv
install_driver_if_missing

python=${SINEW_PACKAGE_PYTHON-$(python_with tests/python/requirements.txt)}
configure -DSINEW_BUILD_TESTS=ON -DSINEW_BUILD_EXAMPLES=ON -DSINEW_PACKAGE_PYTHON="$python"
build all
run_tests "$@"
