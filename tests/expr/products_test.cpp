// matmul with batches, einsum and outer, against loops over every subscript.
#include <map>

#include "support/expect.hpp"
#include "support/host_array.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// Each operand comes with its letters. An axis of 1 broadcasts.
host_array by_loops(const std::vector<std::pair<std::string, host_array>>& operands,
                    const std::string& result) {
  std::string letters = result;
  std::map<char, std::int64_t> extents;
  for (const auto& [own, array] : operands) {
    for (std::size_t a = 0; a < own.size(); ++a) {
      if (letters.find(own[a]) == std::string::npos) letters += own[a];
      if (!extents.contains(own[a]) || array.shape[a] != 1) extents[own[a]] = array.shape[a];
    }
  }
  index_list all;
  for (const char letter : letters) all.push_back(extents.at(letter));
  host_array sums(index_list(all.begin(), all.begin() + std::ssize(result)));
  for_each_index(all, [&](const index_list& index) {
    double term = 1;
    for (const auto& [own, array] : operands) {
      index_list at;
      for (const char letter : own)
        at.push_back(array.shape[at.size()] == 1 ? 0 : index[letters.find(letter)]);
      term *= array(at);
    }
    sums(index) += term;
  });
  return sums;
}

template <class E>
std::pair<std::string, host_array> as(const char* letters, const E& e) {
  return {letters, host_array(e)};
}

}  // namespace

TEST_CASE("the batch axes of matmul broadcast") {
  const auto a = small_numbers(1, 2, 1, 3, 5), b = small_numbers(2, 1, 4, 5, 6);
  const auto c = small_numbers(3, 4, 5, 6);
  const auto m = small_numbers(4, 3, 5);
  const auto v = small_numbers(5, 5);
  CHECK(host_array(matmul(a, b)) == by_loops({as("pqij", a), as("pqjk", b)}, "pqik"));
  CHECK(host_array(matmul(a, c)) == by_loops({as("pqij", a), as("qjk", c)}, "pqik"));
  CHECK(host_array(matmul(m, b)) == by_loops({as("ij", m), as("pqjk", b)}, "pqik"));
  CHECK(host_array(matmul(a, v)) == by_loops({as("pqij", a), as("j", v)}, "pqi"));
  CHECK(host_array(matmul(v, c)) == by_loops({as("j", v), as("qjk", c)}, "qk"));
  CHECK_THROWS_WITH(matmul(small_numbers(1, 3, 2, 5), c),
                    ContainsSubstring("cannot multiply (3, 2, 5) by (4, 5, 6): the batch axes"));
  CHECK_THROWS_WITH(matmul(small_numbers(1, 4, 2, 1), c),
                    ContainsSubstring("inner extents differ"));
  static_assert(decltype(matmul(tensor<float, 7, 2, 3>(), matrix<float, 3, 4>()))::static_shape ==
                detail::extents{7, 2, 4});
}

TEST_CASE("a large batch of products is tiled") {
  const auto a = small_numbers(1, 5, 37, 50), b = small_numbers(2, 5, 50, 61);
  CHECK_THAT(explain(matmul(a, b)), ContainsSubstring("tile)"));
  CHECK(host_array(matmul(a, b)) == by_loops({as("bij", a), as("bjk", b)}, "bik"));
}

TEST_CASE("einsum reads NumPy's notation") {
  const auto a = small_numbers(1, 2, 3, 4), b = small_numbers(2, 2, 4, 3);
  const auto m = small_numbers(3, 4, 4), row = small_numbers(4, 1, 4);
  CHECK(host_array(einsum<"bij,bjk->kbi">(a, b)) == by_loops({as("bij", a), as("bjk", b)}, "kbi"));
  CHECK(host_array(einsum<"...j, jk -> k...">(a, m)) ==
        by_loops({as("bij", a), as("jk", m)}, "kbi"));
  CHECK(host_array(einsum<"...a,aZ">(a, m)) == by_loops({as("bia", a), as("aZ", m)}, "biZ"));
  CHECK(host_array(einsum<"bij,bji,jk,pj->p">(a, b, m, m)) ==
        by_loops({as("bij", a), as("bji", b), as("jk", m), as("pj", m)}, "p"));
  CHECK(host_array(einsum<"ij,ij->i">(m, row)) == by_loops({as("ij", m), as("ij", row)}, "i"));
  CHECK(host_array(einsum<"jj,bjk->bk">(m, b)) == by_loops({as("jj", m), as("bjk", b)}, "bk"));
  together([](expectations& expect) {
    const matrix<int> square{{1, 2}, {3, 4}};
    expect(einsum<"ba">(square), {1, 3, 2, 4});
    expect(einsum<"ii->i">(square), {1, 4});
    expect(einsum<"ii">(square), {5});
    expect(einsum<",i->i">(sum(square), square[0]), {10, 20});
    expect(einsum<"ij,jk">(matrix<float>(1, 0), matrix<float>(0, 2)), {0, 0});
    expect(outer(square[0], square), {1, 2, 3, 4, 2, 4, 6, 8});
    static_assert(gives<decltype(einsum<"ba">(square)), int>);
    static_assert(gives<decltype(einsum<"ab,bc">(square, square)), std::int64_t>);
  });
  CHECK_THROWS_WITH((einsum<"bij,bjk">(a, a)),
                    ContainsSubstring("the subscript j stands for both 4 and 3 elements"));
  CHECK_THROWS_WITH((einsum<"...,...">(a, b)), ContainsSubstring("an axis under ..."));
}

TEST_CASE("einsum contracts in the cheapest order") {
  const matrix<float> tall(3000, 2), wide(2, 3000);
  const vector<float> x(3000);
  const std::string graphs = explain(einsum<"ij,jk,k->i">(tall, wide, x), {.graphs = true});
  CHECK_THAT(graphs, ContainsSubstring(": float(2)") && !ContainsSubstring("3000, 3000"));
  CHECK_THAT(explain(einsum<"i,ij,jk,kl,lm->m">(x, tall, wide, tall, wide), {.graphs = true}),
             !ContainsSubstring("3000, 3000"));
}

TEST_CASE("softmax_mean takes batch axes, and a mask in its formula") {
  const auto q = small_numbers(1, 2, 3, 5, 4);
  const auto k = small_numbers(2, 3, 7, 4);
  const auto v = small_numbers(3, 2, 1, 7, 3);
  const auto scores = where(iota(7) <= iota(5).as_column(), einsum<"bhid,hjd->bhij">(q, k), -inf);
  const auto attended = softmax_mean(scores, v);
  const host_array found(attended), logs(attended.log_weight()), values(v);
  const host_array products = by_loops({as("bhid", q), as("hjd", k)}, "bhij");
  REQUIRE(found.shape == index_list{2, 3, 5, 3});
  for_each_index(found.shape, [&](const index_list& at) {
    double weights = 0, total = 0;
    for (std::int64_t j = 0; j <= at[2]; ++j) {
      const double weight = std::exp(products({at[0], at[1], at[2], j}));
      weights += weight;
      total += weight * values({at[0], 0, j, at[3]});
    }
    CHECK(found(at) == Approx(total / weights).margin(1e-5));
    CHECK(logs(at) == Approx(std::log(weights)).margin(1e-5));
  });
  CHECK(softmax_mean(scores, vector<float>(7)).shape() == std::array<std::int64_t, 3>{2, 3, 5});
  CHECK(softmax_mean(scores[0][0], v).log_weight().shape() == std::array<std::int64_t, 3>{2, 1, 5});
  CHECK_THROWS_WITH(softmax_mean(scores, ndarray<float, 3>(2, 7, 3)),
                    ContainsSubstring("the values have the shape (2, 7, 3)"));
}
