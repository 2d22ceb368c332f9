// sieve
#include "examples/programs/process.hpp"
#include "support/catch.hpp"

namespace app::test {

TEST_CASE("sieve counts the primes below its limit, and at each power of ten") {
  const scratch folder;
  CHECK(succeed(folder, "sieve 1e7 --json").number("/primes") == 664'579);
  CHECK(files_in(folder / "sieve-out") == std::set<std::string>{"report.html"});
  CHECK_THAT(folder.read("sieve-out/report.html"),
             ContainsSubstring("<td>10</td><td>4</td>") &&
                 ContainsSubstring("<td>1,000,000</td><td>78,498</td>"));

  CHECK(succeed(folder, "sieve 2 --json").number("/primes") == 0);
  CHECK_THAT(succeed(folder, "sieve 13").output, ContainsSubstring("Primes below it  5\n"));
  // 2, 3, 5, 7 and 11 in the spiral, whose y points down.
  CHECK_THAT(
      folder.read("sieve-out/report.html"),
      ContainsSubstring("\"M1 0h1v1h-1zM1 -1h1v1h-1zM-1 -1h1v1h-1zM-1 1h1v1h-1zM2 0h1v1h-1z\""));
}

}  // namespace app::test
