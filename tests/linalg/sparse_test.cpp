// Sparse matrices, against Eigen's.
#include <random>

#include "gradients/differences.hpp"
#include "sinew/eigen.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// Small whole numbers, so that every order of summing gives the same result.
Eigen::SparseMatrix<float> with_row_lengths(int rows, int cols, int (*length_of)(int row)) {
  std::mt19937 bits(1);
  Eigen::SparseMatrix<float, Eigen::RowMajor> made(rows, cols);
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < length_of(row); ++i)
      made.insert(row, (31 * row + 7 * i) % cols) = static_cast<float>(bits() % 9) - 4;
  }
  return made;
}

}  // namespace

TEST_CASE("a sparse matrix sums its duplicates, and holds compressed rows") {
  const sparse_matrix<float> a(3, 4, {2, 0, 2, 0}, {1, 3, 1, 0}, {1, 2, 4, 8});
  CHECK(to_vector(a.row_starts()) == std::vector{0, 2, 2, 3});
  CHECK(to_vector(a.col_index()) == std::vector{0, 3, 1});
  CHECK(doubles_of(a.values()) == std::vector{8.0, 2.0, 5.0});
  CHECK(doubles_of(to_dense(transpose(a))) ==
        std::vector<double>{8, 0, 0, 0, 0, 5, 0, 0, 0, 2, 0, 0});
  CHECK(to_eigen(a).coeff(2, 1) == 5);
  // What is not stored never meets the dense side.
  CHECK(doubles_of(matmul(a, vector<float>{1, 2, NAN, 3})) == std::vector{14.0, 0.0, 10.0});

  const sparse_matrix<float> none(2, 0, vector<int>(), vector<int>(), vector<float>());
  CHECK(doubles_of(matmul(none, vector<float>())) == std::vector{0.0, 0.0});
  CHECK_THROWS_WITH(sparse_matrix<float>(3, 4, {0, 1}, {0, 4}, {1, 1}),
                    ContainsSubstring("entry 1 has the column 4, outside the shape (3, 4)"));
  CHECK_THROWS_WITH(sparse_matrix<float>(3, 4, {0}, {0, 1}, {1, 1}),
                    ContainsSubstring("1 rows, 2 columns"));
  CHECK_THROWS_WITH(matmul(a, ones(3)), ContainsSubstring("the sparse (3, 4) by (3)"));
  CHECK_THROWS_WITH(a.with_values(ones(2)), ContainsSubstring("3 entries, and was given 2"));
}

TEST_CASE("sparse products take even, ragged and wildly different rows", "[schedules]") {
  constexpr int rows = 300, cols = 1000;
  const std::array<int (*)(int), 3> lengths{[](int /*row*/) { return 5; },
                                            [](int row) { return row % 11; },
                                            [](int row) { return row == 7 ? cols : row % 3; }};
  const matrix<float> x = integers(1, -5, 5, cols, 3), y = integers(2, -5, 5, rows, 2);
  for (const auto length_of : lengths) {
    const Eigen::SparseMatrix<float> reference = with_row_lengths(rows, cols, length_of);
    const sparse_matrix<float> a = from_eigen(reference);
    CHECK(to_eigen(matmul(a, x)) == reference * to_eigen(x));
    CHECK(to_eigen(matmul(a, x(range(), 1))) == reference * to_eigen(x).col(1));
    CHECK(to_eigen(matmul(transpose(y), a)) == to_eigen(y).transpose() * reference);
  }
}

TEST_CASE("sparse products have slopes in both operands, also in a loop") {
  needs_double();
  const sparse_matrix<double> a(3, 3, {0, 0, 1, 2, 2}, {0, 2, 0, 1, 2}, {1, 1, 1, 1, 1});
  check_slopes(
      "powers",
      [&](const auto& x) {
        const sparse_matrix<double> b = a.with_values(slice(x, 0, 5));
        vector<double> y = slice(x, 5, 8);
        loop(2, [&] { y = matmul(b, y) + matmul(transpose(b), sin(y)); });
        return matmul(b, outer(y, y));
      },
      sample(8));
}
