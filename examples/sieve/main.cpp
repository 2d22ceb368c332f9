// sieve: counts the primes below a limit.
#include <algorithm>

#include "common/arguments.hpp"
#include "common/options.hpp"
#include "common/output_file.hpp"
#include "common/progress.hpp"
#include "common/text.hpp"
#include "sieve/census.hpp"
#include "sinew/algorithms/sieve.hpp"

namespace app {
namespace {

census take_census(std::int64_t limit) {
  const sinew::sieve odd(limit);
  census found{.limit = limit, .primes = limit > 2 ? 1 : 0};
  progress_bar progress("Sieving", limit);
  std::int64_t power = 10;
  for (std::int64_t k = 0; k < odd.segments(); ++k) {
    const sinew::expr<bool, 1> is_prime = odd.segment(k);
    const std::int64_t low = 2 * k * odd.segment_places(), high = low + 2 * is_prime.size();
    const auto primes_below = [&](std::int64_t number) {
      const auto places = static_cast<std::int32_t>((number - low) / 2);
      return found.primes +
             count(is_prime && sinew::iota<std::int32_t>(is_prime.size()) < places).value();
    };
    if (k == 0) found.first_odd = to_vector(slice(is_prime, 0, census::most_drawn / 2));
    for (; power <= high && power < limit; power *= 10)
      found.milestones.push_back({power, primes_below(power)});
    found.primes = primes_below(high);
    progress.advance(high - low);
  }
  return found;
}

void run(std::int64_t limit, const common_options& options) {
  summary results;
  options.open_device(results);
  prepare_folder(options.out);
  const census found = take_census(limit);
  results.add("limit", "Limit", limit);
  results.add("primes", "Primes below it", found.primes);
  report::page page("The primes below " + with_commas(limit), results);
  found.draw(page);
  options.finish(results, page);
}

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
  const app::program_info info{
      .name = "sieve",
      .description = "Counts the primes below a limit, with the sieve of Eratosthenes.",
      .example = "sieve 1e9",
  };
  std::int64_t limit = 0;
  app::common_options options(info.name);
  return app::run_program(argc, argv, info, [&](app::command program) {
    program.option({"LIMIT", "", "A whole number up to 1e13"}, [&](const std::string& text) {
      limit = app::parse_integer(text, 0, sinew::sieve::highest_limit);
    });
    add_common_options(program, options);
    program.action([&] { app::run(limit, options); });
  });
}
