// Viterbi's algorithm: one loop writes a history, and a second follows it back.
#pragma once

#include "sinew/sinew.hpp"

namespace tour {

using namespace sinew;

/// Every entry is the logarithm of a probability.
struct hidden_markov_model {
  vector<float> start;       ///< of each state, one step before the first symbol
  matrix<float> transition;  ///< from the row's state to the column's
  matrix<float> emission;    ///< of the row's symbol, in the column's state
};

/// The likeliest states behind `symbols`.
inline vector<int> viterbi(const hidden_markov_model& model, const vector<int>& symbols) {
  const std::int64_t n = symbols.size();
  vector<float> best = model.start;
  matrix<int> came_from(n, best.size());
  loop(n, [&](auto t) {
    const auto ways = best.as_column() + model.transition;
    came_from[t] = argmax<0>(ways);
    best = max<0>(ways) + model.emission[symbols[t]];
  });

  vector<int> path(n);
  fuse([&] {
    scalar<int> state = argmax(best);
    loop(n, [&](auto back) {
      const auto t = n - 1 - back;
      path[t] = state;
      state = came_from[t][state];
    });
  });
  return path;
}

inline std::string show_viterbi() {
  // A casino now and then swaps a fair die (state 0) for one that favours sixes (state 1).
  const vector<float> loaded{.1F, .1F, .1F, .1F, .1F, .5F};
  const hidden_markov_model casino{
      .start = log(vector<float>{.5F, .5F}),
      .transition = log(matrix<float>{{.95F, .05F}, {.1F, .9F}}),
      .emission = log(stack<1>(full<float>(1.0 / 6, 6), loaded)),
  };
  const std::string rolls = "31524613425142366646626665661243512435216341";
  std::string dice;
  for (const int state : to_vector(viterbi(casino, vector<int>(rolls) - '1')))
    dice += state == 0 ? '.' : '^';
  return fmt::format("The die was probably loaded for these rolls:\n  {}\n  {}", rolls, dice);
}

}  // namespace tour
