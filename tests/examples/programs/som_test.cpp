// som, and ubisom project on its models.
#include <algorithm>
#include <cmath>

#include "examples/programs/process.hpp"
#include "support/catch.hpp"

namespace app::test {
namespace {

// Two units and two pairs of rows. With a radius of one step, a unit feels the other pair by 1 / e.
const char* const two_pairs = "som data.csv --rows 1 --cols 2 --init start.csv --json ";
const double pulled_in = (101 + 109 / std::exp(1)) / (1 + 1 / std::exp(1));

void write_two_pairs(const scratch& folder) {
  folder.write("start.csv", "x\n103\n107\n");
  folder.write("data.csv", "x,class\n100,<b>\n102,<b>\n108,high\n110,high\n");
}

}  // namespace

TEST_CASE("som writes the weighted means in the data's units, and a model that projects") {
  const scratch folder;
  write_two_pairs(folder);
  const outcome trained = succeed(folder, two_pairs + std::string("--epochs 2 --radius 1,1"));
  CHECK(files_in(folder / "som-out") == std::set<std::string>{"map.csv", "model", "report.html"});
  const csv map(folder.read("som-out/map.csv"));
  CHECK(map.header == "x");
  CHECK(map.rows.at(0).at(0) == Approx(pulled_in).epsilon(1e-7));
  CHECK(map.rows.at(1).at(0) == Approx(210 - pulled_in).epsilon(1e-7));
  CHECK(trained.number("/observations") == 4);
  CHECK(trained.number("/features") == 1);
  CHECK(trained.number("/quantization_error") == Approx((pulled_in - 101) / 10));
  CHECK(trained.number("/topographic_error") == 0);
  CHECK(trained.number("/dead_units") == 0);
  CHECK_THAT(folder.read("som-out/report.html"),
             ContainsSubstring("U-matrix") && !ContainsSubstring("<b>"));

  // The fixture is this same model, as version 1 of the format holds it.
  for (const std::string model : {"som-out/model", "'" SINEW_FIXTURES "/som-1.model'"}) {
    const outcome projected = succeed(folder, "ubisom project " + model + " data.csv --json");
    CHECK(csv(folder.read("ubisom-out/winners.csv")).column(1) == numbers{0, 0, 1, 1});
    CHECK(projected.number("/quantization_error") == Approx((pulled_in - 101) / 10));
  }
  CHECK_THAT(run(folder, "ubisom train data.csv --resume som-out/model").errors,
             ContainsSubstring("a model for som, not for ubisom"));
}

TEST_CASE("a constant column adds nothing to a map's distances") {
  const scratch folder;
  folder.write("data.csv", "x,same\n0,7\n1,7\n");
  const std::string command = GENERATE("som data.csv --online --epochs 1", "ubisom train data.csv");
  const outcome trained = succeed(folder, command + " --rows 2 --cols 3 --out . --json");
  double to_0 = 1, to_1 = 1;
  for (const double x : csv(folder.read("map.csv")).column(0)) {
    to_0 = std::min(to_0, std::abs(x));
    to_1 = std::min(to_1, std::abs(x - 1));
  }
  CHECK(trained.number("/quantization_error") == Approx((to_0 + to_1) / 2 / std::sqrt(2)));
}

TEST_CASE("som --online finds the middle of each pair, by draws that its seed decides") {
  const scratch folder;
  write_two_pairs(folder);
  const std::string online =
      two_pairs + std::string("--online --epochs 2048 --radius .1,.1 --rate .1,.001");
  succeed(folder, online);
  const std::string map = folder.read("som-out/map.csv");
  CHECK(csv(map).rows.at(0).at(0) == Approx(101).margin(0.2));
  CHECK(csv(map).rows.at(1).at(0) == Approx(109).margin(0.2));
  succeed(folder, online + " --seed 0");
  CHECK(folder.read("som-out/map.csv") == map);
  succeed(folder, online + " --seed 1");
  CHECK(folder.read("som-out/map.csv") != map);
}

}  // namespace app::test
