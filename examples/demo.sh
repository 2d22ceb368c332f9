#!/usr/bin/env bash
# Installs what is missing, builds `ubisom` and trains a map on Fisher's Iris.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

install_build_packages_and python3-sklearn
install_driver_if_missing

# Only the tests need Catch2. A build folder that is already set up keeps its settings.
if [[ -f $build_dir/CMakeCache.txt ]]; then
  configure
else
  configure -DSINEW_BUILD_TESTS=OFF
fi
build ubisom

measurements=/usr/lib/python3/dist-packages/sklearn/datasets/data/iris.csv
if [[ ! -f $measurements ]]; then
  measurements=$(python3 -c 'import sklearn; print(sklearn.__path__[0])')/datasets/data/iris.csv
fi

# scikit-learn's first line names the species from its third cell on, and each row numbers one.
out=$build_dir/demo
mkdir -p "$out"
awk -F, -v OFS=, '
  { sub(/\r$/, "") }
  NR == 1 { split($0, names); print "sepal length,sepal width,petal length,petal width,class"; next }
  { $5 = names[$5 + 3]; print }' "$measurements" >"$out/iris.csv"
echo "Iris: measured by Edgar Anderson, published by R. A. Fisher (1936), taken from scikit-learn."

"$build_dir/bin/ubisom" train "$out/iris.csv" --steps 20000 --out "$out/iris"
echo "Open the report in a browser: $(cd "$out/iris" && pwd)/report.html"
