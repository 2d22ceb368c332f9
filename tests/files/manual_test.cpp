// The code in docs/files.md, as it stands there.
#include "examples/scratch.hpp"
#include "sinew/eigen.hpp"
#include "sinew/npy.hpp"
#include "support/catch.hpp"

namespace sinew::test {

TEST_CASE("The manual's .npy example") {
  const app::test::scratch folder;
  const app::test::working_folder inside(folder);
  save_npy("x.npy", matrix<float>{{3, 4}, {0, 2}});
  save_npy("big.npy", matrix<float>(3000, 1).fill([](int i, int) { return i; }));
  matrix<float> x = load_npy<float, 2>("x.npy");
  save_npy("norms.npy", norm<1>(x));

  npy_reader big("big.npy");                            // reads only the header
  matrix<float> part = big.load<float, 2>(1000, 2000);  // and then only these rows
  CHECK(to_vector(load_npy<float, 1>("norms.npy")) == std::vector<float>{5, 2});
  CHECK(part[999][0].value() == 1999);
}

TEST_CASE("The manual's Eigen example") {
  Eigen::MatrixXf a = Eigen::MatrixXf::Random(300, 4);
  matrix<float> m = from_eigen(a);
  Eigen::VectorXf sums = to_eigen(sum<1>(m));
  to_eigen(m[0], a.row(1));
  CHECK(a.row(1) == a.row(0));
  CHECK(sums[7] == Approx(a.row(7).sum()).margin(1e-6));
}

}  // namespace sinew::test
