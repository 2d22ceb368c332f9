// grnn predict and grnn generate.
#include <fmt/core.h>

#include <cmath>
#include <random>

#include "examples/programs/process.hpp"
#include "support/catch.hpp"

namespace app::test {

TEST_CASE("grnn predicts the weighted mean in the data's units, with or without TEST's targets") {
  const scratch folder;
  // The z-scores of x are -1 and 1. From 11, the far sample weighs exp(-4 / 2).
  folder.write("train.csv", "x,z,<b>\n11,5,1000\n15,5,1010\n");
  const double pulled = 10 / (1 + std::exp(2));
  folder.write("test.csv", "<B>,z,x\n1000,5,11\n1005,5,13\n");
  const outcome found = succeed(folder, "grnn predict train.csv test.csv --sigma 1 --json");
  const csv predictions(folder.read("grnn-out/predictions.csv"));
  CHECK(predictions.header == "<B>,predicted <b>");
  CHECK(predictions.rows.at(0).at(1) - 1000 == Approx(pulled));
  CHECK(predictions.rows.at(1).at(1) == 1005);
  CHECK(found.number("/sigma") == 1);
  CHECK(found.number("/rmse") == Approx(pulled / std::sqrt(2)));
  CHECK(found.number("/constant_rmse") == 2.5);
  CHECK(found.number("/r_squared") == Approx(1 - pulled * pulled / 12.5));
  CHECK_THAT(folder.read("grnn-out/report.html"), ContainsSubstring("Predicted against true") &&
                                                      ContainsSubstring("against sigma") &&
                                                      !ContainsSubstring("<B>"));

  for (const char* bare : {"x,z\n11,5\n13,5\n", "11,5\n13,5\n", "x,z,<b>\n11,5,\n13,5,\n"}) {
    folder.write("test.csv", bare);
    CHECK_THAT(succeed(folder, "grnn predict train.csv - --sigma 1 --json < test.csv").output,
               !ContainsSubstring("rmse"));
    CHECK(csv(folder.read("grnn-out/predictions.csv")).column(0) == predictions.column(1));
  }

  const outcome left_out = succeed(folder, "grnn predict train.csv -s 3 --json");
  CHECK(csv(folder.read("grnn-out/predictions.csv")).column(1) == numbers{1010, 1000});
  CHECK(left_out.number("/sigma") == Approx(3 / std::log(2)));
  CHECK(left_out.number("/rmse") == 10);
}

TEST_CASE("grnn --per-feature finds the features that matter, whatever their units") {
  const scratch folder;
  std::mt19937 words(1);
  const auto draw = [&] { return std::ldexp(static_cast<double>(words()), -32); };
  std::string text = "noise,<b>,same,slope,y,z\n";
  for (int i = 0; i < 301; ++i) {
    const double noise = draw(), wave = draw(), slope = draw();
    const double y = 50 * (std::sin(9 * wave) + 0.3 * draw());
    text += fmt::format("{},{},7,{},{},{}\n", 1e8 * noise, wave, 1000 * slope, y, 50 * slope);
  }
  folder.write("data.csv", text);
  const std::string command = "grnn predict data.csv --targets 2 --scale none";
  const outcome single = succeed(folder, command + " --json");
  CHECK_THAT(single.output, !ContainsSubstring("sigmas"));
  const outcome fitted = succeed(folder, command + " --per-feature --json");
  CHECK(fitted.number("/sigma") == single.number("/sigma"));
  CHECK(fitted.number("/starting_leave_one_out_rmse") == Approx(single.number("/rmse")));
  CHECK(fitted.number("/leave_one_out_rmse") == Approx(fitted.number("/rmse")));
  // The noise alone has a deviation of 4.3.
  CHECK(fitted.number("/rmse") < 8);
  CHECK(fitted.number("/sigmas/0") > 5e7);
  CHECK(fitted.number("/sigmas/1") == Approx(0.02).margin(0.01));
  CHECK(fitted.number("/importances/2") == 0);
  CHECK(fitted.text("/important_features/0") == "<b>");
  CHECK(fitted.text("/important_features/1") == "slope");
  CHECK_THAT(folder.read("grnn-out/report.html"), ContainsSubstring("Which features matter") &&
                                                      ContainsSubstring("<td>&#60;b&#62;") &&
                                                      !ContainsSubstring("<b>"));
  CHECK_THAT(succeed(folder, command + " --per-feature --sigma 1e7").output,
             ContainsSubstring("2 of 4") && ContainsSubstring("(matters)"));
}

TEST_CASE("grnn generate prints a command that predicts, and a chosen sigma does better") {
  const scratch folder;
  const outcome made =
      succeed(folder, "grnn generate mandelbrot --size 24 --queries 512 --out 'a set' --json");
  CHECK(files_in(folder / "a set") ==
        std::set<std::string>{"report.html", "test.npy", "train.npy"});
  const outcome given = succeed(folder, made.text("/command") + " --json");
  CHECK(given.number("/observations") == 576);
  CHECK(given.number("/sigma") == Approx(0.01 / std::log(576)));
  CHECK(csv(folder.read("grnn-out/predictions.csv")).rows.size() == 512);
  CHECK_THAT(folder.read("grnn-out/report.html"), ContainsSubstring("The estimate"));
  // Both by NumPy in double. The published scale is too narrow for so coarse a grid.
  CHECK(given.number("/rmse") == Approx(0.0788).epsilon(0.02));
  CHECK(succeed(folder, "grnn predict - a*/test.npy --json < 'a set/train.npy'").number("/rmse") ==
        Approx(0.0581).epsilon(0.02));
}

}  // namespace app::test
