// Each OpenCL call fails in turn, and long runs stay bounded.
#include "faults/shim.hpp"
// The library comes after the shim.
#include <fstream>
#include <functional>
#include <sinew/sinew.hpp>
#include <sstream>

#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

using ints = std::vector<int>;

/// Runs `step` until none of its calls is left to fail. `outcome` is told whether it threw.
void with_each_fault(const std::function<void()>& prepare, const std::function<void()>& step,
                     const std::function<void(bool)>& outcome) {
  shim::faults.failed.clear();
  for (bool struck = true; struck;) {
    prepare();
    bool threw = false;
    if (shim::faults.status != CL_SUCCESS) shim::faults.arm();
    try {
      step();
    } catch (const error&) {
      threw = true;
    }
    struck = shim::faults.status != CL_SUCCESS && !std::exchange(shim::faults.armed, false);
    REQUIRE((struck || !threw));
    outcome(threw);
  }
  CHECK(shim::faults.failed.empty() == (shim::faults.status == CL_SUCCESS));
}

/// `step` turns `v`, which starts as 3, 1, 2, into `expected`, or throws and leaves it alone.
void check_step(const ints& expected, const std::function<void(vector<int>&)>& step) {
  CAPTURE(expected);
  const ints start{3, 1, 2};
  vector<int> v;
  const auto outcome = [&](bool threw) {
    // A failure that came after the statement was under way is reported by the next wait, once.
    try {
      finish();
    } catch (const error&) {
      REQUIRE_FALSE(threw);
    }
    REQUIRE(to_vector(v) == (threw ? start : expected));
  };
  with_each_fault([&] { v = vector<int>(start); }, [&] { step(v); }, outcome);
}

void run_scenario() {
  with_each_fault([] {}, [] { (void)current_device_info(); }, [](bool) {});
  check_step({0, 0}, [](auto& v) { v = vector<int>(2); });
  check_step({4, 5}, [](auto& v) { v = vector<int>(ints{4, 5}); });
  check_step({4, 2, 3}, [](auto& v) { v += 1; });
  check_step({2, 1, 3}, [](auto& v) { v = flip<0>(v); });
  check_step({3, 9, 2}, [](auto& v) { v[1] = 9; });
  check_step({6, 1, 2}, [](auto& v) { v[argmax(v)] = sum(v); });
  check_step({1, 2, 3}, [](auto& v) { v = sort(v); });
  check_step({24, 8, 16}, [](auto& v) { loop(3, [&] { v *= 2; }); });
  check_step({3, 1, 2}, [](auto& v) {
    const int last = v[2];
    REQUIRE(last == 2);
  });
  // An upload that goes round the ring of pinned memory.
  check_step({3, 1, 2}, [](auto&) {
    for (int i = 0; i < 6; ++i) (void)vector<int>(ints(60'000));
  });
  CHECK(profiler::bytes_in_use() < 1 << 20);
}

/// The bytes in use, and then the driver's objects of each kind.
std::vector<std::int64_t> census_after(cl_int status) {
  const scratch_folder cache;
  const std::string output =
      child_process({"FAULT=" + std::to_string(status), "SINEW_CACHE_DIR=" + cache.path()}).join();
  std::istringstream line(output.substr(output.find("census") + 6));
  return {std::istream_iterator<std::int64_t>(line), {}};
}

std::int64_t resident_megabytes() {
  std::int64_t all = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * 4096 >> 20;
}

}  // namespace

TEST_CASE("a failed OpenCL call leaks nothing, and changes no container") {
  if (is_child()) {
    shim::faults.status = std::stoi(std::getenv("FAULT"));
    run_scenario();
    fmt::print("census {}", profiler::bytes_in_use());
    for (const auto& [type, count] : shim::alive) fmt::print(" {}", count);
    return fmt::print(".\n");
  }
  const std::vector<std::int64_t> clean = census_after(CL_SUCCESS);
  REQUIRE(clean.size() == 7);
  for (const cl_int status : {CL_INVALID_OPERATION, CL_OUT_OF_RESOURCES}) {
    const std::vector<std::int64_t> found = census_after(status);
    CAPTURE(status, clean, found);
    CHECK(std::ranges::equal(found, clean, std::less_equal()));
  }
}

TEST_CASE("a million statements leave memory as it was", "[.large]") {
  vector<int> v(100);
  std::int64_t early = 0;
  for (int i = 0; i < 1'000'000; ++i) {
    if (i == 100'000) early = resident_megabytes();
    v = flip<0>(v) + i % 2;
  }
  CHECK(v[0].value() == 500'000);
  CHECK(resident_megabytes() < early + 16);
}

TEST_CASE("10,000 distinct expressions leave the caches bounded", "[.large]") {
  shim::hollow_kernels = true;
  const vector<float> v(100);
  const std::int64_t compiles = profiler::number_compiles();
  std::int64_t early = 0;
  for (int i = 0; i < 10'000; ++i) {
    if (i == 5000) early = resident_megabytes();
    expr<float, 1> e = v;
    for (int bit = 0; bit < 14; ++bit)
      e = (i >> bit & 1) != 0 ? expr<float, 1>(e + v) : expr<float, 1>(e * v);
    const vector<float> result = e;
  }
  shim::hollow_kernels = false;
  CHECK(profiler::number_compiles() - compiles == 10'000);
  CHECK(shim::count_of<cl_kernel>() < 5000);
  CHECK(resident_megabytes() < early + 16);
}
