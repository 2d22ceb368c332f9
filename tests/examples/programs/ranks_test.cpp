// The programs under mpirun, and with less memory than their data.
#include <fmt/core.h>

#include <cmath>
#include <random>

#include "examples/programs/process.hpp"
#include "support/catch.hpp"
#include "support/npy_bytes.hpp"

namespace app::test {
namespace {

// Random columns, and with `labelled` a class that the first of them decides.
std::string random_table(unsigned seed, int rows, int cols, bool labelled = false) {
  std::mt19937 words(seed);
  std::string text;
  for (int i = 0; i < rows; ++i) {
    const auto first = words() % 100'000;
    text += std::to_string(first);
    for (int j = 1; j < cols; ++j) text += fmt::format(",{}", words() % 100'000);
    text += !labelled ? "\n" : first < 50'000 ? ",low\n" : ",high\n";
  }
  return text;
}

void check_close(const csv& found, const csv& expected, double margin) {
  REQUIRE(found.header == expected.header);
  REQUIRE(found.rows.size() == expected.rows.size());
  double worst = 0;
  for (std::size_t i = 0; i < found.rows.size(); ++i) {
    for (std::size_t j = 0; j < expected.rows[i].size() && !std::isnan(worst); ++j)
      worst = std::max(std::abs(found.rows[i].at(j) - expected.rows[i][j]), worst);
  }
  CHECK(worst <= margin);
}

struct program_run {
  std::string command, score, numbers_file, exact_file;
  double margin = 1;  // In `numbers_file`, whose values run to 100,000.
};

// Runs it plainly, and then after `launcher`.
outcome check_same(const scratch& folder, const program_run& program, const std::string& launcher) {
  CAPTURE(program.command, launcher);
  for (const char* earlier : {"one", "other"}) remove_all(folder / earlier);
  const outcome one = succeed(folder, program.command + " --json --out one");
  outcome other = succeed(folder, program.command + " --json --out other", launcher);
  CHECK(other.number(program.score) == Approx(one.number(program.score)));
  CHECK(other.number("/observations") == one.number("/observations"));
  CHECK(other.errors == one.errors);
  CHECK(files_in(folder / "other") == files_in(folder / "one"));
  if (!program.numbers_file.empty()) {
    check_close(csv(folder.read("other/" + program.numbers_file)),
                csv(folder.read("one/" + program.numbers_file)), program.margin);
  }
  if (!program.exact_file.empty())
    CHECK(folder.read("other/" + program.exact_file) == folder.read("one/" + program.exact_file));
  return other;
}

}  // namespace

TEST_CASE("grnn and kmeans give the same answers with memory for a quarter of their data") {
  const scratch folder;
  folder.write("data.csv", random_table(1, 3'000, 6));
  folder.write("test.csv", random_table(2, 40, 6));
  const std::string quarter = "env SINEW_MEMORY_LIMIT=18000";
  for (const program_run& program :
       {program_run{"grnn predict data.csv test.csv --targets 3 --sigma .1", "/rmse",
                    "predictions.csv", ""},
        {"kmeans data.csv -k 3 --restarts 1", "/inertia", "centers.csv", "labels.csv"}}) {
    CHECK_THAT(check_same(folder, program, quarter).output,
               ContainsSubstring("\"streamed\": true"));
  }
}

#ifdef SINEW_MPIRUN
namespace {

std::string on_ranks(int count) { return fmt::format("'{}' {}", SINEW_MPIRUN, count); }

void check_programs_on(int ranks, const scratch& folder, const std::vector<program_run>& programs) {
  for (const program_run& program : programs)
    CHECK(check_same(folder, program, on_ranks(ranks)).number("/ranks") == ranks);
}

// Rows 0 to 49 and 100 to 139 of 150 are complete, and their last column is 0 or 1.
std::string table_with_gaps(int cols) {
  std::mt19937 words(1);
  std::vector<double> values;
  for (int i = 0; i < 150; ++i) {
    for (int j = 1; j < cols; ++j) values.push_back(static_cast<double>(words() % 100'000));
    values.push_back(i < 50 || (i >= 100 && i < 140) ? i % 2 : double{NAN});
  }
  return sinew::test::npy_of_doubles(fmt::format("(150, {})", cols), values);
}

}  // namespace

TEST_CASE("Three ranks, of which one is left without rows, write what one process does") {
  const scratch folder;
  folder.write("data.npy", table_with_gaps(4));
  const std::string data = "data.npy --skip-incomplete ";
  check_programs_on(
      3, folder,
      {{"grnn predict " + data + "--sigma .2", "/rmse", "predictions.csv", "", 1e-5},
       {"kmeans " + data + "--label 3 -k 3", "/inertia", "centers.csv", "labels.csv"},
       {"mrdca " + data + "--label 3 -k 3 --restarts 3", "/criterion", "", "labels.csv"},
       {"som " + data + "--label 3 --rows 2 --cols 3", "/quantization_error", "map.csv", ""}});
}

TEST_CASE("Three ranks fit the sigmas that one process does", "[.large]") {
  const scratch folder;
  folder.write("data.npy", table_with_gaps(4));
  check_programs_on(3, folder,
                    {{"grnn predict data.npy --skip-incomplete --per-feature", "/rmse",
                      "predictions.csv", "", 1e-2}});
}

TEST_CASE("Any number of ranks write what one process does, with few rows too", "[.large]") {
  const int ranks = GENERATE(1, 2, 3, 5), rows = GENERATE(4, 101);
  const scratch folder;
  folder.write("data.csv", random_table(1, rows, 3, true));
  folder.write("train.csv", random_table(1, rows, 6));
  folder.write("square.csv", random_table(2, rows, rows));
  check_programs_on(
      ranks, folder,
      {{"grnn predict train.csv --targets 3", "/rmse", "predictions.csv", ""},
       {"kmeans data.csv -k 3", "/inertia", "centers.csv", "labels.csv"},
       {"mrdca data.csv -k 3 --restarts 3", "/criterion", "", "labels.csv"},
       {"mrdca --matrices square.csv square.csv -k 3 --restarts 3", "/criterion", "", "labels.csv"},
       {"som data.csv --rows 2 --cols 3 --epochs 3", "/quantization_error", "map.csv", ""}});
}

TEST_CASE("A failure on any rank ends the job with one message") {
  const scratch folder;
  folder.write("data.csv", "1,2\n3,4\n5,6\n");
  folder.write("bad.csv", "1,2\n3,4\n5,x\n");
  folder.write("gap.npy", sinew::test::npy_of_doubles("(3,)", {1, 2, NAN}));
  const auto [command, cause] = GENERATE(table<std::string, std::string>({
      {"kmeans bad.csv -k 2", "bad.csv, line 3"},          // Every rank finds it,
      {"kmeans gap.npy -k 2", "gap.npy, row 3"},           // only the last,
      {"grnn predict data.csv absent.csv", "absent.csv"},  // and only the first.
      {"mrdca data.csv -k 2 --unheard-of", "unexpected --unheard-of"},
      {"som data.csv --online", "one row after another"},
      {"som - < data.csv", "Give a file"},
  }));
  CAPTURE(command);
  const outcome failed = run(folder, command, on_ranks(3));
  CHECK(failed.status == 2);
  CHECK_THAT(failed.errors, ContainsSubstring(cause));
  CHECK(std::ranges::count(failed.errors, '\n') == 1);
  CHECK(failed.output.empty());
}
#endif

}  // namespace app::test
