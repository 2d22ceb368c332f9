#include "sinew/eigen.hpp"

#include "support/catch.hpp"

namespace sinew::test {

TEST_CASE("from_eigen takes either storage order, arrays, blocks and vectors") {
  const Eigen::MatrixXi by_columns{{1, 2, 3}, {4, 5, 6}};
  const Eigen::Array<int, 2, 3, Eigen::RowMajor> by_rows{{1, 2, 3}, {4, 5, 6}};
  CHECK(from_eigen(by_columns).cols() == 3);
  CHECK(to_vector(from_eigen(by_columns)) == std::vector{1, 2, 3, 4, 5, 6});
  CHECK(to_vector(from_eigen(by_rows.block(0, 1, 2, 2))) == std::vector{2, 3, 5, 6});
  const vector<int> row = from_eigen(by_columns.row(1));
  CHECK(to_vector(row) == std::vector{4, 5, 6});
  CHECK(from_eigen(Eigen::MatrixXi(0, 3)).shape() == std::array<std::int64_t, 2>{0, 3});
}

TEST_CASE("Complex matrices go to Eigen and back") {
  const Eigen::MatrixXcf a{{{1, 2}, {3, -4}}, {{0, 1}, {5, 0}}};
  CHECK(to_eigen(conj(transpose(from_eigen(a)))) == a.adjoint());
}

TEST_CASE("to_eigen makes a matrix or a vector, or fills a block of the same shape") {
  const matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  const Eigen::MatrixXi copy = to_eigen(m);
  CHECK((copy.rows() == 2 && copy.cols() == 3 && copy(0, 2) == 3 && copy(1, 0) == 4));
  const Eigen::VectorXi second = to_eigen(m[1]);
  CHECK((second.size() == 3 && second(2) == 6));

  std::vector<int> cells(12);
  Eigen::Map<Eigen::ArrayXXi> by_columns(cells.data(), 3, 4);
  to_eigen(m, by_columns.block(1, 1, 2, 3));
  to_eigen(vector<int>{7, 8}, by_columns.block(0, 0, 1, 2));
  CHECK_THROWS_AS(to_eigen(m, by_columns.block(0, 0, 3, 2)), shape_error);
  CHECK(cells == std::vector{7, 0, 0, 8, 1, 4, 0, 2, 5, 0, 3, 6});
}

}  // namespace sinew::test
