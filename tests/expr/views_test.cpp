// Views, neighbours and indexing: as values, and as places to write to.
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("views rearrange elements", "[oclgrind]") {
  const matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  const auto cube = reshape(iota<int>(12), 2, 3, 2);
  CHECK(permute<2, 0, 1>(cube).shape() == std::array<std::int64_t, 3>{2, 2, 3});
  CHECK(reshape(m, -1, 2).rows() == 3);
  CHECK(expand_dims<-2>(m).shape() == std::array<std::int64_t, 3>{2, 1, 3});
  together([&](auto& expect) {
    expect(transpose(m), {1, 4, 2, 5, 3, 6});
    expect(permute<2, 0, 1>(cube), {0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11});
    expect(reshape(transpose(m), 2, 3)[1], {5, 3, 6});
    expect(flip<0>(m), {4, 5, 6, 1, 2, 3});
    expect(flip<-1>(m), {3, 2, 1, 6, 5, 4});
    expect(block<1>(m, 1, 2), {2, 3, 5, 6});
    expect(take<1>(m, 2), {3, 6});
    expect(cube[1][2], {10, 11});
  });
  CHECK_THROWS_AS(reshape(m, 4, -1), shape_error);
  CHECK_THROWS_AS(reshape(m, -1, -1), shape_error);
}

TEST_CASE("a slice's bounds clamp") {
  const vector<int> v{0, 1, 2, 3, 4};
  together([&](auto& expect) {
    expect(slice<0>(v, 1, 4), {1, 2, 3});
    expect(slice<0>(v, -9, 99, 2), {0, 2, 4});
    expect(slice<0>(v, 99, -99, -3), {4, 1});
    expect(slice<0>(v, 2, INT64_MAX, INT64_MAX), {2});
    expect(slice<0>(v, 4, 2), {});
    expect(slice<0>(v, 5, 9), {});
    expect(flip<0>(vector<int>()), {});
  });
  CHECK_THROWS_AS(slice<0>(v, 0, 5, 0), shape_error);
}

TEST_CASE("shift fills, repeats or wraps at the border", "[oclgrind]") {
  const vector<int> v{1, 2, 3, 4};
  together([&](auto& expect) {
    expect(shift<0>(v, 1, border::constant(9)), {9, 1, 2, 3});
    expect(shift<0>(v, -2, border::clamp), {3, 4, 4, 4});
    expect(shift<0>(v, 1, border::wrap), {4, 1, 2, 3});
    expect(shift<0>(v, -9, border::wrap), {2, 3, 4, 1});
    expect(shift<0>(v, INT64_MIN), {0, 0, 0, 0});
    expect(shift<1>(reshape(v, 2, 2), 1), {0, 1, 0, 3});
    expect(shift<0>(vector<std::uint64_t>{1}, 1, border::constant(UINT64_MAX)), {UINT64_MAX});
    expect(shift<0>(vector<int>(), 1, border::wrap), {});
  });
}

TEST_CASE("concatenate and stack join arrays") {
  const matrix<int> m{{1, 2}, {3, 4}};
  const vector<int> v{8, 9};
  together([&](auto& expect) {
    expect(concatenate<0>(m, v.as_row()), {1, 2, 3, 4, 8, 9});
    expect(concatenate<1>(v.as_column(), m, m), {8, 1, 2, 1, 2, 9, 3, 4, 3, 4});
    expect(concatenate<0>(vector<int>(), v, vector<int>()), {8, 9});
    expect(concatenate<0>(v, v * 0.5), {8, 9, 4, 4.5F});
    expect(stack<0>(v, m[0]), {8, 9, 1, 2});
    expect(stack<-1>(v, m[0], m[1]), {8, 1, 3, 9, 2, 4});
    expect(stack<0>(sum(v), sum(m)), {17, 10});
  });
  CHECK_THROWS_AS(concatenate<1>(m, v.as_row()), shape_error);
  CHECK_THROWS_AS(stack<0>(v, vector<int>(3)), shape_error);
}

TEST_CASE("an integer expression of any shape gathers", "[oclgrind]") {
  const matrix<int> m{{1, 2, 3}, {6, 5, 4}};
  together([&](auto& expect) {
    expect(m[vector<int>{1, 1, 0}], {6, 5, 4, 6, 5, 4, 1, 2, 3});
    expect(m[1][matrix<std::uint8_t>{{2, 0}, {1, 1}}], {4, 6, 5, 5});
    expect(m[argmax(sum<1>(m))], {6, 5, 4});
    expect(take<1>(m, vector<int>{2, 0}), {3, 1, 4, 6});
    expect(take_along<1>(m, argmax<1>(m).as_column()), {3, 6});
    expect(take_along<0>(m, matrix<int>{{1, 0, 1}}), {6, 2, 4});
  });
  CHECK_THROWS_AS(take_along<1>(m, matrix<int>(3, 1)), shape_error);
}

TEST_CASE("a gather inside nested reductions") {
  const matrix<int> m = full<int>(1, 77, 3) * iota<int>(77).as_column();
  const matrix<int> index = iota<int>(77).as_column() * (iota<int>(8) < 2);
  CHECK(to_vector(sum<1>(abs(sum<2>(m[index]))))[50] == 2 * 3 * 50);
}

TEST_CASE("a device index beside a shift") {
  const matrix<int> m = reshape(iota<int>(200), 100, 2);
  const scalar<std::int64_t> column = 1;
  CHECK(to_vector(shift<0>(take<1>(m, column), 1))[50] == 99);
}

TEST_CASE("a bad host index throws") {
  matrix<int> m(2, 3);
  CHECK_THROWS_AS(m[2], std::out_of_range);
  CHECK_THROWS_AS(m[-1], std::out_of_range);
  CHECK_THROWS_AS(m[0][3] = 1, std::out_of_range);
  CHECK_THROWS_AS((m + 1)[SIZE_MAX], std::out_of_range);
  CHECK_THROWS_AS(block<1>(m, 2, 2), std::out_of_range);
}

TEST_CASE("a bad device index reads 0 and writes nothing", "[oclgrind]") {
  const vector<int> v{1, 2, 3};
  const vector<std::int64_t> at{-1, 3, INT64_MIN, INT64_MAX, (std::int64_t{1} << 32) + 1, 1};
  together([&](auto& expect) {
    expect(v[at], {0, 0, 0, 0, 0, 2});
    expect((v + 1)[at], {0, 0, 0, 0, 0, 3});
    expect(vector<int>()[at], {0, 0, 0, 0, 0, 0});
    expect(block<0>(v, at[0], 3), {0, 1, 2});
    expect(block<0>(v, at[3], 2), {0, 0});
    expect(v[iota(2) * (std::int64_t{1} << 32)], {1, 0});
  });
  vector<int> w = v;
  w[at] = 9;
  w[at[1]] = 8;
  block<0>(w, at[5] + 1, 2) = 7;
  CHECK(to_vector(w) == std::vector{1, 9, 7});
}

TEST_CASE("a view of a container can be written to") {
  matrix<int> m(3, 3);
  fuse([&] {
    m[0] = vector<int>{1, 2, 3};
    transpose(m)[2] += 10;
    slice<0>(flip<0>(m)[0], 0, 2) = vector<float>{7.5F, 8.5F};
    reshape(m, 9)[4] = 5;
    take<1>(m, argmin(m[0]))[1] = -4;
  });
  CHECK(to_vector(m) == std::vector{1, 2, 13, -4, 5, 10, 7, 8, 10});
}
