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

TEST_CASE("The tour learns the user's images, and says what is wrong with bad ones") {
  using namespace std::string_literals;
  const scratch folder;
  // Ten images of 1 x 2 pixels, whose label says which pixel is lit.
  std::string images = "\0\0\x08\x03\0\0\0\x0A\0\0\0\x01\0\0\0\x02"s;
  const std::string header = "\0\0\x08\x01\0\0\0\x0A"s;
  for (int i = 0; i < 5; ++i) images += "\xFF\0\0\xFF"s;
  folder.write("images", images);
  folder.write("short", images.substr(0, 20));
  folder.write("labels", header + "3737373737");
  folder.write("alike", header + "3333333333");
  CHECK_THAT(succeed(folder, "tour digits --images images --labels labels").output,
             ContainsSubstring("on 8 images, it is right about 2 of 2"));

  using row = std::pair<std::string, std::string>;
  for (const auto& [flags, cause] :
       {row{"--images images", "needs its labels"}, row{"--labels labels", "needs its images"},
        row{"--images absent", "absent"}, row{"--images short --labels labels", "cut short"},
        row{"--images images --labels alike", "1 distinct label"}}) {
    const outcome refused = run(folder, "tour digits " + flags);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.errors, ContainsSubstring(cause));
  }
}

}  // namespace app::test
