// PageRank: a sparse product inside a loop that decides on the device when to stop.
#pragma once

#include "sinew/sparse.hpp"

namespace tour {

using namespace sinew;

/// The share of a random reader's time on each of `n` pages. From a page without links, and
/// otherwise now and then, the reader jumps to any page.
inline vector<float> pagerank(std::int64_t n, const vector<int>& from, const vector<int>& to) {
  constexpr float damping = 0.85F;
  const sparse_matrix<float> links(n, n, to, from, 1.0 / bincount(from, n)[from]);
  vector<float> ranks = ones(n) / n;
  loop(100, [&] {
    const vector<float> followed = damping * matmul(links, ranks), before = ranks;
    ranks = followed + (1 - sum(followed)) / n;
    return sum(abs(ranks - before)) > 1e-6;
  });
  return ranks;
}

inline std::string show_pagerank() {
  // Links favour the first pages, so the rows differ wildly in length.
  constexpr int pages = 10000, links = 100000;
  const vector<int> from = integers(1, 0, pages, links);
  const vector<int> to = (pages - 1) * pow(uniform<float>(2, links), 4);
  const vector<float> ranks = pagerank(pages, from, to);
  return fmt::format("Of 10,000 pages, page {} leads with {:.1f}% of the time.", argmax(ranks),
                     100 * max(ranks));
}

}  // namespace tour
