#include "sinew/linalg.hpp"

#include "functions.hpp"
#include "libraries.hpp"

namespace sinew::detail::lazy {
namespace {

template <class T>
void write_factors(function_writer& writer, const std::string& name, const nodes& x) {
  const auto matrices = [&](int i) { return writer.parameter<T, 3>(i, x[i]->shape); };
  const auto give = [&](const auto&... results) { (writer.add_result(results), ...); };
  const auto a = matrices(0);
  if (name == "cholesky") {
    give(linalg::cholesky(a));
  } else if (name == "solve") {
    give(linalg::solve(a, matrices(1)));
  } else if (name == "inv") {
    give(linalg::inv(a));
  } else if (name == "det") {
    give(linalg::det(a));
  } else if (name == "slogdet") {
    const auto found = linalg::slogdet(a);
    give(found.sign, found.logabsdet);
  } else if (name == "qr") {
    const auto found = linalg::qr(a);
    give(found.q, found.r);
  } else if (name == "eigh") {
    const auto found = linalg::eigh(a);
    give(found.values, found.vectors);
  } else {
    const auto found = linalg::svd(a);
    give(found.u, found.s, found.vh);
  }
}

}  // namespace

nodes factored(const std::string& name, const nodes& x) {
  function_writer writer(x);
  using enum element_type;
  const element_type type = x[0]->type;
  (type == f32   ? write_factors<float>
   : type == f64 ? write_factors<double>
   : type == c64 ? write_factors<std::complex<float>>
                 : write_factors<std::complex<double>>)(writer, name, x);
  writer.made.has_loop = true;
  return call(writer.finish(), x);
}

}  // namespace sinew::detail::lazy
