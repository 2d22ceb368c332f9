// What an H100 would run in cooperative launches. Any device can pose as one, since nothing is
// built.
#include "drivers/disguise.hpp"
#include "exec/there_and_back.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

void pose_as_h100() {
  constexpr cl_device_info capability_major = 0x4000, capability_minor = 0x4001, timeout = 0x4005;
  driver.platform_name = "NVIDIA CUDA";
  driver.answer_text(CL_DEVICE_EXTENSIONS, "cl_nv_device_attribute_query");
  driver.answer<cl_device_type>(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
  driver.answer<cl_uint>(capability_major, 9);
  driver.answer<cl_uint>(capability_minor, 0);
  driver.answer<cl_bool>(timeout, CL_FALSE);
  driver.answer<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, 132);
  driver.answer<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, 48 << 10);
}

std::string plan_of_recurrence(int units) {
  const matrix<float> w(units, units);
  vector<float> h(units);
  return explain([&] { loop(9, [&] { h = tanh(matmul(w, h)); }); });
}

}  // namespace

TEST_CASE("a team spreads the matrix of a loop over its local memory, as far as it fits") {
  if (passes_in_child({"SINEW_SCHEDULE=", "SINEW_MODEST="})) return;
  pose_as_h100();
  // Each of 128 groups has 16 rows of 2,048 floats, or 8 rows of 4,096 among its 32.
  CHECK_THAT(plan_of_recurrence(2048),
             ContainsSubstring("(cooperative), 128 x") && ContainsSubstring("[32768]"));
  CHECK_THAT(plan_of_recurrence(4096),
             ContainsSubstring("(cooperative), 132 x") && ContainsSubstring("[32768]"));

  const matrix<int> links(1 << 18, 8);
  vector<float> rank(links.rows());
  CHECK_THAT(explain([&] { loop(9, [&] { rank = mean<1>(rank[links]); }); }),
             ContainsSubstring("(cooperative)") && !ContainsSubstring("local int"));
}

TEST_CASE("three brief launches become one, and long ones do not") {
  if (passes_in_child({"SINEW_SCHEDULE=", "SINEW_MODEST="})) return;
  pose_as_h100();
  const auto plan_of_scatter = [](int size) {
    const vector<int> places(size);
    const vector<float> x(size);
    vector<float> y(size);
    return explain([&] { y[places] = x; });
  };
  CHECK_THAT(plan_of_scatter(100'000),
             ContainsSubstring("kernel 1 (cooperative)") && !ContainsSubstring("kernel 2"));
  CHECK_THAT(plan_of_scatter(1 << 24),
             ContainsSubstring("kernel 3") && !ContainsSubstring("cooperative"));
}

TEST_CASE("a team that lacks most of its members reads what they would have kept") {
  if (passes_in_child({"SINEW_SCHEDULE=gpu", "SINEW_MODEST="})) return;
  driver.answer<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, 1000);
  there_and_back work(4000, 4096);
  if (!explain(std::ref(work)).starts_with("loop, cooperative"))
    SKIP("the device is no NVIDIA GPU");
  work();
  CHECK(to_vector(work.state) == work.expected());
}
