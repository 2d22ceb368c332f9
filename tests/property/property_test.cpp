// Random programs give on the device what a plain evaluator gives on the host, and their
// derivatives agree with its finite differences.
//
// SINEW_TEST_SEEDS=1000-1999 runs those seeds in place of the usual few, and SINEW_TEST_SEEDS=1234
// prints that program and runs it. With SINEW_LOG=1 its kernels are printed too.
#include <fmt/core.h>

#include "property/differences.hpp"
#include "property/generator.hpp"
#include "support/device.hpp"
#include "support/process.hpp"
#include "support/schedule.hpp"

using namespace sinew::test;

namespace {

list<std::uint64_t> seeds(std::uint64_t first, std::uint64_t last) {
  // A CPU's driver takes twice as long over a GPU's schedules, so it gets half the programs.
  if (!schedule_suits_device() && last > first + 1) last -= (last - first) / 2;
  if (const char* text = std::getenv("SINEW_TEST_SEEDS")) {
    char* end = nullptr;
    first = std::strtoull(text, &end, 10);
    last = *end == '-' ? std::strtoull(end + 1, nullptr, 10) : first;
  }
  list<std::uint64_t> all;
  for (std::uint64_t seed = first; seed <= last; ++seed) all.push_back(seed);
  return all;
}

bool agrees(cell expected, real found) {
  return !expected.known() || found == expected.value ||
         std::abs(found - expected.value) <= expected.slack ||
         (std::isnan(found) && std::isnan(expected.value));
}

/// A line about the elements of `found` that are wrong, if there are any.
std::string mismatches(const std::string& name, const cells& expected, const cells& found) {
  REQUIRE(found.size() == expected.size());
  list<int> wrong;
  for (int i = 0; i < expected.count(); ++i) {
    if (!agrees(expected[i], found[i].value)) wrong.push_back(i);
  }
  if (wrong.empty()) return "";
  const cell first = expected[wrong[0]];
  return fmt::format("{}: {} of {} differ. Element {} is {}, not {} within {:.2g}.\n", name,
                     wrong.count(), expected.count(), wrong[0], found[wrong[0]].value, first.value,
                     first.slack);
}

/// A line for each container that the device gets wrong.
std::string differences(const example& test) {
  const outcome found = run_on_device(test.source);
  std::string report;
  for (int id = 0; id < found.count(); ++id) {
    if (test.source.variables[id].kind != role::global) continue;
    report += mismatches(name_of(test.source, id), test.expected[id], found[id]);
  }
  return report;
}

/// `faults` gives a text that should be empty. Catch would break a program's lines, so it is
/// printed.
template <class Faults>
void check(std::uint64_t seed, const program& source, Faults&& faults) {
  INFO("SINEW_TEST_SEEDS=" << seed);
  const bool alone = seeds(0, 1).size() == 1;
  if (alone) fmt::print(stderr, "{}", text_of(source));
  std::string report;
  try {
    report = faults();
  } catch (const std::exception& failure) {
    report = failure.what();
  }
  if (!report.empty() && !alone) fmt::print(stderr, "\n// Seed {}\n{}", seed, text_of(source));
  INFO(report);
  CHECK(report.empty());
}

/// PoCL's optimiser can take hours over a kernel with many barriers, as a GPU's schedules have.
void spare_pocl() {
  const char* schedule = std::getenv("SINEW_SCHEDULE");
  if (schedule != nullptr && std::string_view(schedule) == "gpu")
    setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable", 0);
}

void check_programs(program_kind kind, program_size size, const list<std::uint64_t>& all) {
  spare_pocl();
  for (const std::uint64_t seed : all) {
    const example test = random_example(kind, size, seed);
    check(seed, test.source, [&] { return differences(test); });
  }
}

/// Counts what the checks of derivatives compared, so that they cannot pass by skipping.
struct coverage {
  int mostly_compared = 0;  ///< programs with a known slope for 90% of their result
  int nonzero = 0;          ///< programs whose gradient on the device is not 0 along the tangent
};

/// Compares both modes with the host's slopes, and with each other. Elements of the result that
/// have no known slope are masked out of the function.
std::string derivative_faults(const gradient_example& test, coverage& seen) {
  doubles mask;
  for (const cell& each : test.slopes) mask.push_back(each.known() ? 1 : 0);
  const cells jv = jvp_on_device(test.f, mask, test.tangent);
  const cells uj = vjp_on_device(test.f, mask, test.cotangent);
  const cell forward = weighted_sum(jv, test.cotangent);
  const cell reverse = weighted_sum(uj, test.tangent);
  const cell expected = weighted_sum(test.slopes, test.cotangent);
  seen.mostly_compared += 10 * std::ranges::count(mask, 1) >= 9 * std::ssize(mask) ? 1 : 0;
  seen.nonzero += is_nonzero({reverse.value, expected.slack}) ? 1 : 0;
  const cell dual{forward.value, forward.slack + reverse.slack};
  return mismatches("jvp, against differences", test.slopes, jv) +
         mismatches("vjp, against differences", {expected}, {reverse}) +
         mismatches("vjp, against jvp", {dual}, {reverse});
}

void check_gradients(program_kind kind, program_size size, const list<std::uint64_t>& all) {
  spare_pocl();
  needs_double();
  coverage seen;
  for (const std::uint64_t seed : all) {
    const gradient_example test = random_gradient_example(kind, size, seed);
    check(seed, test.f.source, [&] { return derivative_faults(test, seen); });
  }
  // One seed is too few to judge the generator by.
  if (all.count() == 1) return;
  CHECK(4 * seen.mostly_compared >= 3 * all.count());
  CHECK(10 * seen.nonzero >= 9 * all.count());
}

}  // namespace

TEST_CASE("small expressions", "[expressions]") {
  check_programs(program_kind::expressions, program_size::small, seeds(0, 39));
}

TEST_CASE("large expressions", "[expressions]") {
  check_programs(program_kind::expressions, program_size::large, seeds(0, 7));
}

TEST_CASE("small regions", "[regions]") {
  check_programs(program_kind::regions, program_size::small, seeds(0, 29));
}

TEST_CASE("large regions", "[regions]") {
  check_programs(program_kind::regions, program_size::large, seeds(0, 1));
}

TEST_CASE("replayed regions", "[regions]") {
  if (passes_in_child({"SINEW_REPLAY=1"})) return;
  check_programs(program_kind::regions, program_size::small, seeds(100, 109));
}

TEST_CASE("gradients of small expressions", "[gradients]") {
  check_gradients(program_kind::expressions, program_size::small, seeds(0, 3));
}

TEST_CASE("gradients of small regions", "[gradients]") {
  check_gradients(program_kind::regions, program_size::small, seeds(0, 5));
}

TEST_CASE("gradients of large programs", "[.large]") {
  check_gradients(program_kind::expressions, program_size::large, seeds(0, 7));
  check_gradients(program_kind::regions, program_size::large, seeds(0, 7));
}

// Planning costs far less than compiling, so it sees many more programs.
TEST_CASE("plans of every kind", "[plans]") {
  std::string plans;
  for (const std::uint64_t seed : seeds(0, 149)) {
    const program_kind kind = seed % 2 == 0 ? program_kind::regions : program_kind::expressions;
    const program_size size = seed % 100 < 98 ? program_size::small : program_size::large;
    const program source = random_example(kind, size, seed).source;
    check(seed, source, [&] {
      plans += plan_of(source);
      return "";
    });
  }
  for (const char* way : {"loop, resident", "loop, per element"}) {
    INFO(way);
    CHECK(plans.find(way) != std::string::npos);
  }
}

TEST_CASE("plans of gradients", "[plans]") {
  needs_double();
  for (const std::uint64_t seed : seeds(0, 39)) {
    const program_kind kind = seed % 2 == 0 ? program_kind::regions : program_kind::expressions;
    const vector_function f = random_gradient_example(kind, program_size::small, seed).f;
    check(seed, f.source, [&] { return derivative_plans_of(f).empty() ? "no plan" : ""; });
  }
}

TEST_CASE("programs without races or stray accesses", "[.][oclgrind]") {
  check_programs(program_kind::expressions, program_size::small, seeds(200, 219));
  check_programs(program_kind::regions, program_size::small, seeds(200, 219));
}
