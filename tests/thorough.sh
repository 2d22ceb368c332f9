#!/usr/bin/env bash
# The checks that take too long for CI. Run them before a release.
#   tests/thorough.sh [headers] [large] [python] [intel] [pocl7] [rusticl] [address] [thread] [fuzz]
# Without arguments it runs them all.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

# Each header alone, in g++ and clang++. The definitions are compiled once, by sinew.hpp.
headers() {
  install_build_packages_and clang libeigen3-dev libopenmpi-dev pkg-config
  local flags compiler
  read -ra flags <<<"$(pkg-config --cflags-only-I eigen3 ompi-c | sed 's/-I/-isystem /g')"
  flags+=(-std=c++20 -Iinclude -Icl -Wall -Wextra -Wconversion -Werror -fsyntax-only)
  for compiler in g++ clang++; do
    "$compiler" "${flags[@]}" -include sinew/sinew.hpp -x c++ /dev/null
    find include -name '*.hpp' -print0 | xargs -0 -P "$jobs" -I {} \
      "$compiler" "${flags[@]}" -DSINEW_SEPARATE_COMPILATION -include {} -x c++ /dev/null
  done
}

large() {
  tests/run.sh -R '^kernel$'
  local program
  for program in "$build_dir"/bin/test_*; do
    if [[ $("$program" --list-tags '[.large]' || true) == *'[large]'* ]]; then
      "$program" '[.large]'
    fi
  done
  # CI runs only a part of these under a GPU's schedules.
  for program in expr gradients complex linalg; do
    SINEW_SCHEDULE=gpu "$build_dir/bin/test_$program"
  done
}

# The package as pip installs it: from the checkout, from its git URL and from a wheel. Each must run
# outside the checkout, and the last takes every test, the slow ones too.
python() (
  install_build_packages_and git python3-dev python3-venv
  local checkout=$PWD python origin
  python=$(build_dir=build-pip python_with tests/python/requirements.txt)
  cd build-pip
  rm -f sinew-*.whl
  "$python" -m pip wheel --quiet --no-deps "$checkout"
  for origin in "$checkout" "git+file://$checkout" sinew-*.whl; do
    "$python" -m pip install --quiet --no-deps --force-reinstall "$origin"
    "$python" -c 'import sinew; assert int(sinew.sum(sinew.arange(5))) == 10'
  done
  SCIPY_ARRAY_API=1 SINEW_CACHE_DIR=off "$python" -m pytest -m '' "$checkout/tests/python"
)

# on_conda_driver NAME PACKAGE: the suite on a driver from conda-forge, which needs its own C++ library.
on_conda_driver() {
  local prefix=$PWD/build-drivers/$1
  if ! command -v micromamba >/dev/null; then
    echo "The check $1 needs micromamba, to install $2 from conda-forge." >&2
    exit 1
  fi
  [[ -d $prefix/etc/OpenCL/vendors ]] ||
    micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$2"
  tests/run.sh -R '^kernel$'
  OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors LD_PRELOAD=$prefix/lib/libstdc++.so.6 \
    run_tests --exclude-regex 'packaging|compile_errors|oclgrind'
}

intel() { on_conda_driver intel intel-opencl-rt; }

# Under a GPU's schedules, its stack holds the temporaries of every work-item of a group.
pocl7() (
  ulimit -s 65536
  on_conda_driver pocl7 'pocl-cpu=7'
)

# Mesa's software renderer lacks what modest GPUs lack, and is far too slow for the whole suite.
rusticl() (
  install_missing mesa-opencl-icd
  tests/run.sh -R '^kernel$'
  # Mesa 22 knows the second switch, and later versions the first.
  export OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe LP_CL=1
  export SINEW_CACHE_DIR=off
  "$build_dir/bin/sinew-info" --check
  "$build_dir/bin/test_drivers" '*llvmpipe*'
  run_tests -R '^(expr|release)\.modest$'
)

# sanitized SANITIZERS [CTEST OPTIONS...]. Packaging only builds, and Oclgrind crashes under them.
sanitized() {
  CXXFLAGS="-g1 -fsanitize=$1 -fno-sanitize-recover=all" SINEW_BUILD_DIR=build-${1%%,*} \
    SINEW_PACKAGE_PYTHON="" tests/run.sh --exclude-regex 'packaging|compile_errors|oclgrind' "${@:2}"
}

address() {
  ASAN_OPTIONS=use_sigaltstack=0 \
    LSAN_OPTIONS=suppressions=$PWD/tests/support/leaks.supp:print_suppressions=0 \
    sanitized address,undefined
}

thread() { sanitized thread; }

fuzz() {
  install_build_packages_and catch2 clang libclang-rt-dev libeigen3-dev
  local build_dir=build-fuzz parser
  CXX=clang++ CXXFLAGS='-g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
    configure -DCMAKE_BUILD_TYPE=None
  build fuzz_parsers
  for parser in table npy idx image model cache; do
    mkdir -p "$build_dir/corpus/$parser"
    SINEW_FUZZ=$parser "$build_dir/bin/fuzz_parsers" -max_total_time="${SINEW_FUZZ_SECONDS:-300}" \
      -max_len=4096 -timeout=10 -verbosity=0 -print_final_stats=1 -artifact_prefix="$build_dir/" \
      "$build_dir/corpus/$parser" tests/fuzz/seeds tests/examples/fixtures tests/files/fixtures
  done
}

(($# > 0)) || set -- headers large python intel pocl7 rusticl address thread fuzz
for check in "$@"; do
  case $check in
    headers | large | python | intel | pocl7 | rusticl | address | thread | fuzz) "$check" ;;
    *) echo "There is no check called $check." >&2 && exit 2 ;;
  esac
done
