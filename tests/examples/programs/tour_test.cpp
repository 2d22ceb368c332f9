// The tour as a program. ../tour_test.cpp checks its arithmetic.
#include "examples/programs/process.hpp"
#include "support/catch.hpp"

namespace app::test {

TEST_CASE("The tour visits every stop, and draws its pictures") {
  const scratch folder;
  CHECK_THAT(succeed(folder, "tour").output, ContainsSubstring("\njacobi\n") &&
                                                 ContainsSubstring("..^^^") &&
                                                 !ContainsSubstring("nan"));
  CHECK(folder.read("tour-out/mandelbrot.png").starts_with("\x89PNG"));
  CHECK(folder.read("tour-out/edges.png").starts_with("\x89PNG"));
  CHECK_THAT(succeed(folder, "tour kalman").output,
             ContainsSubstring("\nkalman\n") && !ContainsSubstring("jacobi"));
}

}  // namespace app::test
