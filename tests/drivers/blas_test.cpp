// The limits within which CLBlast is trusted.
#include <sinew/sinew.hpp>

#include "drivers/disguise.hpp"
#include "exec/cost.hpp"
#include "support/device.hpp"
#include "support/process.hpp"
// After the choice of OpenCL's version.
#include <clblast.h>

using namespace sinew;
using namespace sinew::test;

namespace {

using tuning_changes = std::unordered_map<std::string, std::size_t>;

/// Has CLBlast take its indirect kernel at every size, with these parameters changed.
void force_indirect(clblast::Precision precision, tuning_changes changes = {}) {
  tuning_changes all;
  REQUIRE(clblast::RetrieveParameters(native_device(), "Xgemm", precision, all) ==
          clblast::StatusCode::kSuccess);
  changes.merge(all);
  REQUIRE(clblast::OverrideParameters(native_device(), "Xgemm", precision, changes) ==
          clblast::StatusCode::kSuccess);
  REQUIRE(clblast::OverrideParameters(native_device(), "GemmRoutine", precision,
                                      {{"XGEMM_MIN_INDIRECT_SIZE", 1}}) ==
          clblast::StatusCode::kSuccess);
}

/// From NVIDIA's capability 9.0, matrix units would take these products.
void pose_as_older_device() {
  constexpr cl_device_info capability_major = 0x4000;
  driver.answer<cl_uint>(capability_major, 8);
}

/// On a large GPU, launches would cost products of these sizes more than CLBlast gains.
void pose_as_small_device() {
  pose_as_older_device();
  driver.answer<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, 2);
}

}  // namespace

TEST_CASE("CLBlast's second kernel is not trusted with tiles that are not square") {
  if (passes_in_child({"SINEW_SCHEDULE=gpu"})) return;
  pose_as_older_device();
  needs_double();
  force_indirect(clblast::Precision::kDouble, {{"GEMMK", 1},
                                               {"MWG", 16},
                                               {"NWG", 32},
                                               {"KWG", 1},
                                               {"KWI", 1},
                                               {"KREG", 4},
                                               {"MDIMA", 4},
                                               {"MDIMC", 4},
                                               {"NDIMB", 4},
                                               {"NDIMC", 4},
                                               {"SA", 0},
                                               {"SB", 0},
                                               {"STRM", 0},
                                               {"STRN", 0},
                                               {"VWM", 1},
                                               {"VWN", 1}});
  const matrix<double> ones = full<double>(1, 1024, 1024);
  CHECK_THAT(explain(matmul(ones, ones)), !ContainsSubstring("CLBlast"));
  CHECK(to_vector(matmul(ones, ones)) == std::vector<double>(1 << 20, 1024));
}

TEST_CASE("CLBlast's scratch and kernels are found before a statement's first launch") {
  if (passes_in_child({"SINEW_SCHEDULE=gpu", "SINEW_MEMORY_LIMIT=23M", "SINEW_MODEST="})) return;
  pose_as_small_device();
  force_indirect(clblast::Precision::kSingle);
  const matrix<float> a = full<float>(1, 1024, 2048), b = full<float>(2, 2048, 1024);
  vector<int> x{1, 2};
  x += 1;
  matrix<float> c;
  const auto work = [&] { fuse([&] { x += 1, c = matmul(a, b); }); };
  REQUIRE_THAT(explain(work), ContainsSubstring("CLBlast"));
  driver.broken_compiler = true;
  CHECK_THROWS_AS(work(), device_error);
  CHECK_THROWS_AS(fuse([&] { x += 1, x = sort(x); }), device_error);
  CHECK(to_vector(x) == std::vector{2, 3});
  driver.broken_compiler = false;
  CHECK_THROWS_AS(work(), out_of_memory);
  CHECK(to_vector(x) == std::vector{2, 3});
}

TEST_CASE("a product whose scratch would pass the largest buffer goes in blocks") {
  if (passes_in_child({"SINEW_SCHEDULE=gpu", "SINEW_MODEST="})) return;
  pose_as_small_device();
  driver.answer<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 24 << 20);
  force_indirect(clblast::Precision::kSingle);
  constexpr std::int64_t m = 2170, n = 2150, k = 1024;
  // Element (i, j) of the product is 1024 (i % 7) (j % 5).
  const matrix<float> a = (iota(m) % 7).as_column() + full<float>(0, m, k), a_t = transpose(a);
  const matrix<float> b = iota(n) % 5 + full<float>(0, k, n), b_t = transpose(b);
  const auto check = [&](const auto& formula) {
    REQUIRE_THAT(explain(formula), ContainsSubstring("CLBlast"));
    matrix<float> c;
    CHECK(cost_of([&] { c = formula; }).launches == 4);
    CHECK(count(c == k * (iota(m) % 7).as_column() * (iota(n) % 5)).value() == m * n);
  };
  check(matmul(a, b));
  check(matmul(transpose(a_t), transpose(b_t)));
}

TEST_CASE("products past CLBlast's indices are right", "[.large]") {
  if (passes_in_child({"SINEW_MODEST="})) return;
  pose_as_older_device();
  const device_info info = current_device_info();
  constexpr std::int64_t bytes = std::int64_t{2'200'000} * 4096;
  if (info.kind != "gpu" || info.max_allocation_bytes < bytes || info.memory_bytes < bytes * 4)
    SKIP("it needs a GPU with 40 GB");
  for (const std::int64_t rows : {1'100'000, 2'200'000}) {
    const matrix<float> a = full<float>(1, rows, 1024), b = full<float>(1, 1024, 1024);
    const matrix<float> c = matmul(a, b);
    CHECK(count(c == 1024).value() == rows * 1024);
  }
}
