// An Asian option by Monte Carlo: no path needs another, so each runs its whole loop alone.
#pragma once

#include <cmath>

#include "sinew/sinew.hpp"

namespace tour {

using namespace sinew;

/// The right to a share's mean price over `days` trading days, less the strike.
struct asian_call {
  double spot = 100;
  double strike = 100;
  double interest = 0.05;   ///< a year
  double volatility = 0.2;  ///< a year
  int days = 252;
};

/// What the option pays on each of some random paths, in today's money. Their mean is its price.
inline auto asian_payoffs(const asian_call& option, std::int64_t paths, std::uint64_t seed) {
  constexpr double day = 1.0 / 252;
  const double trend = (option.interest - option.volatility * option.volatility / 2) * day;
  const double spread = option.volatility * std::sqrt(day);
  vector<float> log_return(paths), total(paths);
  loop(option.days, [&](auto t) {
    log_return += trend + spread * normal(seed_of(seed, t), paths);
    total += option.spot * exp(log_return);
  });
  const double discount = std::exp(-option.interest * option.days * day);
  return discount * maximum(total / option.days - option.strike, 0);
}

inline std::string show_asian_option() {
  constexpr int paths = 100'000;
  const auto payoffs = asian_payoffs({}, paths, 1);
  return fmt::format("Over 100,000 paths the option is worth {:.2f}, give or take {:.2f}.",
                     mean(payoffs), sqrt(variance(payoffs) / paths));
}

}  // namespace tour
