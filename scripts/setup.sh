# shellcheck shell=bash
# Installs what is missing and builds. Sourced, from the top of the checkout, by the other scripts.

build_dir=${SINEW_BUILD_DIR:-build}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

# install_missing PACKAGES...
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get, so nothing is installed. The equivalents of these are needed:"
    echo "  $*"
    return
  fi

  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get update && apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be refreshed." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# install_build_packages_and PACKAGES...: what the library and the bundled programs need, and more.
install_build_packages_and() {
  local library=(g++ make cmake ocl-icd-opencl-dev libclblast-dev libfmt-dev libvkfft-dev)
  local programs=(libcli11-dev libcsv-dev libexif-dev libstb-dev libutf8proc-dev nlohmann-json3-dev
    zlib1g-dev)
  local server=(libboost-dev libprotobuf-dev protobuf-compiler pkg-config)
  install_missing "${library[@]}" "${programs[@]}" "${server[@]}" "$@"
}

# A driver's files prove nothing, since they outlast its hardware. Only a listed device does.
install_driver_if_missing() {
  install_missing clinfo
  if command -v clinfo >/dev/null && [[ $(clinfo --list 2>/dev/null) != *Device* ]]; then
    echo "No OpenCL device was found. PoCL will run the kernels on the CPU."
    install_missing pocl-opencl-icd
  fi
}

# python_with REQUIREMENTS: prints the path of a Python in the build folder that has them.
python_with() {
  [[ -x $build_dir/venv/bin/pip ]] || python3 -m venv "$build_dir/venv" >&2 || return
  "$build_dir/venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$1" >&2 &&
    realpath --no-symlinks "$build_dir/venv/bin/python"
}

# configure [CMAKE OPTIONS...]
configure() {
  cmake -S . -B "$build_dir" --log-level=WARNING "$@"
}

# build TARGET
build() {
  cmake --build "$build_dir" --parallel "$jobs" --target "$1"
}

# run_tests [CTEST OPTIONS...]
run_tests() {
  if [[ -z ${SINEW_DATA_DIR:-} && -d ../shared/data ]]; then
    SINEW_DATA_DIR=$(cd ../shared/data && pwd)
    export SINEW_DATA_DIR
  fi
  ctest --test-dir "$build_dir" --parallel "$jobs" --output-on-failure --no-tests=error "$@"
  # CTest counts programs, so the cases that they skipped are listed from its log.
  sed -n '/^SKIPPED/p' "$build_dir/Testing/Temporary/LastTest.log" | sort | uniq -c
}
