// Drivers that refuse a group's size, choose their own subgroups, or run only some groups at once.
#include <sinew/sinew.hpp>

#include "drivers/disguise.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// Reductions that merge their lanes in each of the ways that there are.
void check_merges() {
  constexpr std::int64_t rows = 300, cols = 700;
  const matrix<float> m = reshape(iota(rows * cols) * 7919 % 1009, rows, cols);
  const std::vector<float> host = to_vector(m);
  vector<float> sums;
  vector<std::int64_t> places, counts, wide;
  fuse([&] {
    sums = sum<1>(m), places = argmax<1>(m), counts = count<1>(m < 100);
    wide = max<1>(cast<std::int64_t>(m) << 33);
  });
  for (std::int64_t i = 0; i < rows; ++i) {
    const auto row = std::span(host).subspan(static_cast<std::size_t>(i * cols), cols);
    REQUIRE(sums[i].value() == std::accumulate(row.begin(), row.end(), 0.0F));
    REQUIRE(places[i].value() == std::ranges::max_element(row) - row.begin());
    REQUIRE(counts[i].value() == std::ranges::count_if(row, [](float x) { return x < 100; }));
    REQUIRE(wide[i].value() == static_cast<std::int64_t>(std::ranges::max(row)) << 33);
  }
}

/// Hides an extension of a device that has subgroups.
void hide_extension(const std::string& name) {
  std::string extensions = real_text(CL_DEVICE_EXTENSIONS) + ' ';
  if (extensions.find("_subgroups ") == std::string::npos) SKIP("the device has no subgroups");
  if (real_text(CL_DEVICE_VERSION).find("PoCL") != std::string::npos)
    SKIP("PoCL's subgroups are not used");
  if (const std::size_t at = extensions.find(name + ' '); at != std::string::npos)
    extensions.erase(at, name.size());
  driver.answer_text(CL_DEVICE_EXTENSIONS, extensions);
}

/// Runs a loop that rotates `n` numbers by `steps` twice, on a team whose size `groups` names.
void check_cooperative_shifts(std::int64_t n, std::int64_t steps, const char* groups,
                              const char* reason_to_skip) {
  vector<int> v = iota<int>(n);
  const auto work = [&] { loop(steps, [&] { v = shift<0>(v, 1, border::wrap) + count(v < 0); }); };
  if (!explain(work).starts_with("loop, cooperative")) SKIP(reason_to_skip);
  CHECK_THAT(explain(work), ContainsSubstring(groups));
  work();
  work();
  CHECK(count(v == (iota(n) + n - 2 * steps) % n).value() == n);
}

}  // namespace

TEST_CASE("a kernel that is refused for its group size is planned again") {
  if (passes_in_child({"SINEW_SCHEDULE=gpu"})) return;
  driver.max_kernel_group = 48;
  check_merges();
  vector<int> load(500);
  loop(1001, [&] { load[argmin(load)] += 1; });
  CHECK(to_vector(slice(sort(load), 498, 500)) == std::vector{2, 3});
  const matrix<float> ones = full<float>(1, 100, 100);
  CHECK(count(matrix<float>(matmul(ones, ones)) == 100).value() == 100 * 100);
}

TEST_CASE("subgroups merge lanes, with shuffles") {
  if (passes_in_child({"SINEW_SCHEDULE=gpu", "SINEW_MODEST="})) return;
  hide_extension("none");
  CHECK_THAT(explain(sum<1>(matrix<float>(300, 700))), ContainsSubstring("sub_group"));
  check_merges();
}

TEST_CASE("subgroups merge lanes, without shuffles") {
  if (passes_in_child({"SINEW_SCHEDULE=gpu", "SINEW_MODEST="})) return;
  hide_extension("cl_khr_subgroup_shuffle");
  CHECK_THAT(explain(sum<1>(matrix<float>(300, 700))), ContainsSubstring("local uint exchanged"));
  check_merges();
}

TEST_CASE("subgroups of the driver's own size merge lanes") {
  if (passes_in_child({"SINEW_SCHEDULE=gpu", "SINEW_MODEST="})) return;
  hide_extension("cl_intel_required_subgroup_size");
  check_merges();
}

TEST_CASE("subgroups of an unusable size are left alone") {
  if (passes_in_child({"SINEW_SCHEDULE=gpu", "SINEW_MODEST="})) return;
  hide_extension("cl_intel_required_subgroup_size");
  driver.subgroup_size = 24;
  check_merges();
}

TEST_CASE("a cooperative loop ends although most of its groups cannot run at once") {
  if (passes_in_child({"SINEW_SCHEDULE=gpu", "SINEW_MODEST="})) return;
  driver.answer<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, 4000);
  check_cooperative_shifts(std::int64_t{4000} * 2048, 7, "4000 x", "the device is no NVIDIA GPU");
}

TEST_CASE("a cooperative loop ends although a CPU has fewer cores than it reports") {
  if (passes_in_child({"SINEW_SCHEDULE=cpu", "SINEW_MODEST="})) return;
  driver.answer<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, 200);
  check_cooperative_shifts(1'000'003, 70, "32 x", "the device is no CPU");
}
