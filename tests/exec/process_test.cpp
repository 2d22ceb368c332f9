// Threads, the environment, and the start and end of a process.
#include <sys/wait.h>
#include <unistd.h>

#include <locale>
#include <thread>

#include "support/expect.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("threads run one expression with their own numbers, and read one container") {
  constexpr int count = 8;
  const vector<int> shared{1, 2, 3};
  std::array<std::int64_t, count> results{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int k = 0; k < count; ++k) {
      threads.emplace_back([&, k] {
        vector<int> mine(3);
        for (int i = 0; i < 50; ++i) mine += shared * k;
        loop(10, [&] { mine += shared; });
        results.at(static_cast<std::size_t>(k)) = sum(mine).value() + shared[k % 3].value();
      });
    }
  }
  for (int k = 0; k < count; ++k)
    CHECK(results.at(static_cast<std::size_t>(k)) == 300 * k + 60 + k % 3 + 1);
}

TEST_CASE("SINEW_CHECK reports each statement that had a bad index") {
  if (!is_child()) {
    const std::string output = child_process({"SINEW_CHECK=1"}).join();
    std::string events;
    for (std::size_t at = 0; at < output.size(); ++at) {
      if (output.compare(at, 12, "SINEW_CHECK:") == 0) events += '!';
      if (output.compare(at, 7, "<ended>") == 0) events += '.';
    }
    CHECK(events == ".!.!..!...");
    return;
  }
  const auto ended = [] { std::fputs("<ended>\n", stderr); };
  vector<int> v = iota<int>(40);
  for (const int last : {39, 40}) {
    CHECK(to_vector(v[vector<int>{1, last}]) == std::vector{1, last % 40});
    ended();
  }
  v[vector<int>{-1}] = 5;
  ended();
  scalar<int> total;
  for (const int steps : {40, 41}) {
    loop(steps, [&](auto t) { total += v[t]; });
    ended();
  }
  // Reading past a border is no mistake.
  v = shift<0>(v, 3);
  ended();
  // Nor is a step that was enqueued past the end. The sort makes the host replay this loop.
  vector<int> keys(5000);
  loop(scalar<int>(2), [&](auto t) { keys = sort(keys + v[39 * t]); });
  ended();
  CHECK(total.value() == 2 * 780);
  CHECK(keys[0].value() == 36);
}

TEST_CASE("running out of memory throws at once, and changes nothing") {
  if (passes_in_child({"SINEW_MEMORY_LIMIT=1000000"})) return;
  CHECK_THROWS_AS(vector<float>(1'000'000), out_of_memory);
  vector<float> v{1};
  vector<float> w{5};
  CHECK_THROWS_AS(v = iota<float>(1'000'000), out_of_memory);
  const auto both = [&] {
    w += 1;
    v = iota<float>(1'000'000);
  };
  CHECK_THROWS_AS(fuse(both), out_of_memory);
  CHECK(to_vector(v + 1) == std::vector<float>{2});
  CHECK(to_vector(w) == std::vector<float>{5});
}

TEST_CASE("the locale does not reach a kernel's text") {
  if (passes_in_child()) return;
  struct german : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  const vector<float> x(std::vector<float>(1234, 2));
  const auto formula = x * 0.25 + floor(uniform(1, 1234));
  const std::string usual = explain(formula);
  std::locale::global(std::locale(std::locale::classic(), new german));
  CHECK(explain(formula) == usual);
  CHECK(to_vector(formula) == std::vector<float>(1234, 0.5F));
}

TEST_CASE("a static container may have work queued at exit") {
  if (passes_in_child()) return;
  static vector<float> lasting{1, 2};
  lasting += 1;
  CHECK(lasting[0].value() == 2);
  lasting = exp(lasting);
}

TEST_CASE("a forked child gets an error, not a hang") {
  if (passes_in_child()) return;
  vector<float> v{1, 2};
  v += 1;
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      v += 1;
    } catch (const error&) {
      _exit(0);
    }
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(to_vector(v) == std::vector<float>{2, 3});
}
