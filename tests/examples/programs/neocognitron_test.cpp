// neocognitron train and classify.
#include <fmt/core.h>

#include "examples/programs/process.hpp"
#include "support/catch.hpp"

namespace app::test {
namespace {

// A text PGM of `side` x `side` pixels with a bar across, a bar down, or neither.
std::string bar_image(int side, int row, int col, bool dark = false) {
  std::string text = fmt::format("P2 {0} {0} 1\n", side);
  for (int i = 0; i < side * side; ++i) {
    const int y = i / side * 28 / side, x = i % side * 28 / side;
    const bool ink = (std::abs(y - row) < 2 || std::abs(x - col) < 2) && std::min(x, y) > 3 &&
                     std::max(x, y) < 24;
    text += ink != dark ? "1\n" : "0\n";
  }
  return text;
}

constexpr int no_bar = -9;

}  // namespace

TEST_CASE("neocognitron learns distorted glyphs, and knows others") {
  const scratch folder;
  const outcome trained = succeed(folder, "neocognitron train --out glyphs --json");
  CHECK(trained.text("/preset") == "digits");
  CHECK(trained.number("/planes/2") == 200);
  CHECK(trained.number("/tested") == 100);
  CHECK(trained.number("/accuracy") >= 0.95);
  CHECK(trained.errors.empty());
  CHECK(files_in(folder / "glyphs") ==
        std::set<std::string>{"model", "predictions.csv", "report.html"});
  CHECK_THAT(folder.read("glyphs/predictions.csv"),
             Catch::Matchers::StartsWith("image,label,score,prediction\n0/21,0,"));
  const std::string report = folder.read("glyphs/report.html");
  for (const char* part : {"Confusion matrix", "Mistakes", "The weights of S1", "alt=\"S1\"",
                           "alt=\"C1\"", "alt=\"S2\"", "alt=\"C2\"", "alt=\"S3\""}) {
    CHECK(report.find(part) != std::string::npos);
  }
}

TEST_CASE("A stored Neocognitron takes images of any size, and keeps their labels text") {
  const scratch folder;
  create_directories(folder / "new/=across");
  create_directories(folder / "new/<down>");
  folder.write("new/=across/10.pgm", bar_image(56, 11, no_bar));
  folder.write("new/=across/2.pgm", bar_image(28, no_bar, 16));
  folder.write("new/<down>/1.pgm", bar_image(56, no_bar, 12));
  folder.write("new/<down>/Thumbs.db", "");
  folder.write("new/blank.pgm", bar_image(28, no_bar, no_bar));

  // The fixture learnt one bar of each class, through the centre.
  const std::string classify = "neocognitron classify '" SINEW_FIXTURES "/neocognitron-1.model' ";
  const outcome found = succeed(folder, classify + "new --json");
  CHECK(found.number("/accuracy") == Approx(2.0 / 3));
  CHECK(found.number("/skipped") == 1);
  CHECK(found.number("/unknown") == 1);
  CHECK_THAT(folder.read("neocognitron-out/predictions.csv"),
             Catch::Matchers::Matches("image,label,score,prediction\n"
                                      "new/<down>/1.pgm,<down>,0\\.\\d+,<down>\n"
                                      "new/=across/2.pgm,'=across,0\\.\\d+,<down>\n"
                                      "new/=across/10.pgm,'=across,0\\.\\d+,'=across\n"
                                      "new/blank.pgm,,0,unknown\n"));
  CHECK_THAT(folder.read("neocognitron-out/report.html"),
             ContainsSubstring("=across as &#60;down&#62;") && !ContainsSubstring("<down>"));

  folder.write("a.pgm", bar_image(28, 15, no_bar, true));
  folder.write("b.pgm", bar_image(28, no_bar, 15, true));
  const outcome inverted = succeed(folder, classify + "b.pgm a.pgm a.pgm b.pgm --invert --json");
  CHECK_THAT(inverted.output, !ContainsSubstring("accuracy"));
  const std::string predictions = folder.read("neocognitron-out/predictions.csv");
  CHECK_THAT(predictions, Catch::Matchers::Matches("image,score,prediction\nb.pgm,.*,<down>\n"
                                                   "(a.pgm,.*,'=across\n){2}b.pgm,.*,<down>\n"));

  folder.write("cut.pgm", "P5 28 28 255\n");
  const outcome refused = run(folder, classify + "a.pgm cut.pgm");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.errors, ContainsSubstring("cut.pgm is damaged"));
  CHECK(folder.read("neocognitron-out/predictions.csv") == predictions);
}

TEST_CASE("neocognitron refuses too many images before it reads one") {
  const scratch folder;
  using namespace std::string_literals;
  constexpr std::size_t count = 0x10001;
  folder.write("images", "\0\0\x08\3\0\1\0\1\0\0\0\1\0\0\0\1"s + std::string(count, 1));
  folder.write("labels", "\0\0\x08\1\0\1\0\1\1"s + std::string(count - 1, 0));
  const outcome refused = run(folder, "neocognitron train images --labels labels");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.errors, ContainsSubstring("--train-per-class"));
}

}  // namespace app::test
