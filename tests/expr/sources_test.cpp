// Lazy sources and random numbers.
#include "support/device.hpp"
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("iota, full and linspace") {
  needs_double();
  together([&](auto& expect) {
    expect(iota<int>(4), {0, 1, 2, 3});
    expect(iota<float>(0), {});
    expect(full<double>(0.1, 1, 2), {0.1, 0.1});
    expect(full<int>(sum(iota(4)), 2), {6, 6});
    expect(linspace<float>(1, 2, 5), {1, 1.25F, 1.5F, 1.75F, 2});
    expect(linspace<float>(3, 9, 1), {3});
    expect(linspace<int>(0, 30, 4), {0, 10, 20, 30});
    expect(linspace<int>(5, -6, 4), {5, 1, -3, -6});
    expect(linspace<std::int64_t>(0, 16'777'217, 3), {0, 8'388'608, 16'777'217});
    expect(linspace<double>(0.1, 0.7, 38)[37], {0.7});
  });
  CHECK_THROWS_AS(iota(-1), shape_error);
}

TEST_CASE("random numbers have their distributions") {
  needs_double();
  // Each margin is about five standard errors.
  constexpr int n = 40'000;
  const auto moments = [](const auto& sample) {
    std::array<double, 5> sums{};
    for (const auto x : sample) {
      for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += std::pow(x, k) / n;
    }
    return sums;
  };
  const auto flat = to_vector(uniform<float>(1, n));
  CHECK(std::ranges::min(flat) >= 0);
  CHECK(std::ranges::max(flat) < 1);
  CHECK(moments(flat)[1] == Approx(0.5).margin(0.008));
  CHECK(moments(flat)[2] == Approx(1.0 / 3).margin(0.008));

  for (const auto bell :
       {moments(to_vector(normal<float>(2, n))), moments(to_vector(normal<double>(3, 200, 200)))}) {
    CHECK(bell[1] == Approx(0).margin(0.025));
    CHECK(bell[2] == Approx(1).margin(0.036));
    CHECK(bell[4] == Approx(3).margin(0.25));
  }

  const auto faces = to_vector(integers(4, -2, 2, n));
  for (int face = -2; face < 2; ++face)
    CHECK(std::ranges::count(faces, face) == Approx(n / 4).margin(450));
  CHECK(std::ranges::min(faces) == -2);
  CHECK(std::ranges::max(faces) == 1);
  CHECK_THROWS_AS(integers(1, 3, 3, n), error);
}

TEST_CASE("a seed decides its stream, on the host or on the device") {
  const scalar<int> seven = 7;
  const auto shared = [](const auto& a, const auto& b) { return count(a.as_column() == b); };
  together([&](auto& expect) {
    expect(count(uniform(7, 20) == uniform(seven, 20)), {20});
    expect(count(reshape(uniform(7, 4, 5), 20) == slice<0>(uniform(7, 99), 0, 20)), {20});
    expect(shared(uniform(7, 20), uniform(8, 20)), {0});
    expect(shared(uniform(seed_of(7, 0), 20), uniform(7, 20)), {0});
    expect(shared(uniform(seed_of(7, 1), 20), uniform(seed_of(8, 0), 20)), {0});
  });
}
