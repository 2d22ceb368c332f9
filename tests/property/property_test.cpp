// Random programs give on the device what a plain evaluator gives on the host.
//
// SINEW_TEST_SEEDS=1000-1999 runs those seeds in place of the usual few, and SINEW_TEST_SEEDS=1234
// prints that program and runs it. With SINEW_LOG=1 its kernels are printed too.
#include <fmt/core.h>

#include "property/generator.hpp"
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

/// A line for each container that the device gets wrong.
std::string differences(const example& test) {
  const outcome found = run_on_device(test.source);
  std::string report;
  for (int id = 0; id < found.count(); ++id) {
    if (test.source.variables[id].kind != role::global) continue;
    const cells& expected = test.expected[id];
    REQUIRE(found[id].size() == expected.size());
    list<int> wrong;
    for (int i = 0; i < expected.count(); ++i) {
      if (!agrees(expected[i], found[id][i].value)) wrong.push_back(i);
    }
    if (wrong.empty()) continue;
    const cell first = expected[wrong[0]];
    report += fmt::format("{}: {} of {} differ. Element {} is {}, not {} within {:.2g}.\n",
                          name_of(test.source, id), wrong.count(), expected.count(), wrong[0],
                          found[id][wrong[0]].value, first.value, first.slack);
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

TEST_CASE("programs without races or stray accesses", "[.][oclgrind]") {
  check_programs(program_kind::expressions, program_size::small, seeds(200, 219));
  check_programs(program_kind::regions, program_size::small, seeds(200, 219));
}
