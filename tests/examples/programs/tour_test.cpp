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
  CHECK(folder.read("tour-out/spectrogram.png").starts_with("\x89PNG"));
  CHECK_THAT(succeed(folder, "tour kalman").output,
             ContainsSubstring("\nkalman\n") && !ContainsSubstring("jacobi"));
}

TEST_CASE("The tour learns the user's images, and says what is wrong with bad ones") {
  using namespace std::string_literals;
  const scratch folder;
  // Fifty images of 1 x 10 pixels, whose label says which pixel is lit.
  std::string images = "\0\0\x08\x03\0\0\0\x32\0\0\0\x01\0\0\0\x0A"s;
  std::string labels = "\0\0\x08\x01\0\0\0\x32"s;
  folder.write("alike", labels + std::string(50, 3));
  for (int i = 0; i < 50; ++i) {
    for (int j = 0; j < 10; ++j) images += j == i % 10 ? '\xFF' : '\0';
    labels += static_cast<char>(20 + i % 10);
  }
  folder.write("images", images);
  folder.write("short", images.substr(0, 20));
  folder.write("labels", labels);
  CHECK_THAT(succeed(folder, "tour digits --images images --labels labels").output,
             ContainsSubstring("on 40 images, it is right about 10 of 10"));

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
