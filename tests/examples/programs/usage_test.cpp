// Help, devices, and the refusal of bad usage.
#include "examples/programs/process.hpp"
#include "support/catch.hpp"

namespace app::test {

TEST_CASE("Every command has help with an example, and a version") {
  const std::string command =
      GENERATE(as<std::string>(), "sinew-info", "ubisom", "ubisom train", "ubisom project",
               "ubisom generate", "grnn", "grnn predict", "grnn generate", "kmeans", "mrdca", "som",
               "sieve", "perceptron", "perceptron train", "perceptron classify", "neocognitron",
               "neocognitron train", "neocognitron classify", "tour");
  const scratch folder;
  CHECK_THAT(succeed(folder, command + " --help").output,
             ContainsSubstring("Example:\n  " + command) && ContainsSubstring("--device"));
  CHECK_THAT(succeed(folder, command + " --version").output, ContainsSubstring("(Sinew) "));
}

TEST_CASE("sinew-info lists the devices and writes nothing") {
  const scratch folder;
  const outcome listed = succeed(folder, "sinew-info --device 0 --json");
  CHECK(listed.text("/devices/0/name") == listed.text("/device"));
  CHECK(listed.number("/devices/0/memory_bytes") > 0);
  CHECK_THAT(succeed(folder, "sinew-info --device 0").output,
             ContainsSubstring("Device 0: " + listed.text("/device") + " (chosen)"));
  CHECK_FALSE(exists(folder / "sinew-info-out"));
}

TEST_CASE("sinew-info --check passes a sound driver, and fails a broken one") {
  const scratch folder;
  // A busy machine may run out of time, but what is built by then is kept for the next try.
  outcome checked = run(folder, "sinew-info --check --json");
  if (checked.text("/verdict") == "incomplete") checked = run(folder, "sinew-info --check --json");
  CHECK(checked.status == 0);
  CHECK(checked.text("/verdict") == "passed");
  CHECK(checked.number("/bytes_per_second") > 0);
  if (checked.text("/devices/0/platform") != "Portable Computing Language") return;

  const outcome spoiled = run(folder, "sinew-info --check", "env POCL_EXTRA_BUILD_FLAGS=-Dkernel=");
  CHECK(spoiled.status == 1);
  CHECK_THAT(spoiled.output, ContainsSubstring("failed") && !ContainsSubstring("passed"));
}

TEST_CASE("Bad usage and bad input exit with 2, name the cause and write nothing") {
  using row = std::pair<std::string, std::string>;
  const auto [command, cause] = GENERATE(values<row>({
      {"sinew-info --device no-such-device", "no-such-device"},
      {"ubisom", "subcommand"},
      {"ubisom learn data.csv", "learn"},
      {"ubisom train", "DATA"},
      {"ubisom train data.csv --epochs 3", "--epochs"},
      {"ubisom train absent.csv", "absent.csv"},
      {"ubisom train gap.csv", "gap.csv, line 3, column \"y\""},
      {"ubisom train data.csv --rows 0", "--rows"},
      {"ubisom train data.csv --rows 2.5", "--rows"},
      {"ubisom train data.csv --rows 100000 --cols 100000", "limit"},
      {"ubisom train data.csv --window 1", "--window"},
      {"ubisom train data.csv --beta nan", "--beta"},
      {"ubisom train data.csv --beta 1.5", "--beta"},
      {"ubisom train data.csv --rate 0.1", "--rate"},
      {"ubisom train data.csv --radius 0.5,0", "--radius"},
      {"ubisom train data.csv --seed -1", "--seed"},
      {"ubisom train data.csv --scale log", "minmax, zscore, none"},
      {"ubisom train data.csv --range 1,-1", "--range"},
      {"ubisom train data.csv --range -1,1 --scale none", "--range"},
      {"ubisom train data.csv --header --no-header", "--header"},
      {"ubisom train data.csv --init data.csv", "--rows and --cols"},
      {"ubisom train data.csv --resume data.csv", "not a model"},
      {"ubisom train data.csv --out data.csv", "--out"},
      {"ubisom train - < data.csv", "--range LO,HI"},
      {"ubisom train - --scale none --steps 9 < data.csv", "--steps"},
      {"ubisom train - --scale none", "standard input is empty"},
      {"ubisom project data.csv data.csv", "not a model"},
      {"ubisom generate spiral", "hepta, clouds, burst, chain, complex"},
      {"som", "DATA"},
      {"som gap.csv", "gap.csv, line 3, column \"y\""},
      {"som data.csv --epochs 0", "--epochs"},
      {"som data.csv --rows 100000 --cols 100000", "limit"},
      {"som data.csv --rate .5,.1", "--online"},
      {"som data.csv --init data.csv", "--rows and --cols"},
      {"grnn predict data.csv --targets 2", "leaves no feature"},
      {"grnn predict data.csv --sigma 0", "--sigma"},
      {"grnn predict data.csv --sigma 1 -s 1", "excludes"},
      {"grnn predict data.csv gap.csv", "gap.csv, line 3"},
      {"grnn predict one.csv data.csv --sigma 1 --per-feature", "must leave one out"},
      {"grnn generate heat --size 9", "mandelbrot only"},
      {"grnn generate heat --samples 1e7 --points 64", "limit"},
      {"grnn generate mandelbrot --region 1,0,0,1", "RE0 < RE1"},
      {"kmeans data.csv", "-k"},
      {"kmeans data.csv -k 3", "at least 3 rows"},
      {"mrdca -k 1", "DATA"},
      {"mrdca data.csv -k 2 -q 2", "at least 4 rows"},
      {"mrdca data.csv -k 2 --init 1,1", "all different"},
      {"mrdca data.csv -k 2 --init 0,2", "counts from 0"},
      {"mrdca data.csv -k 2 --views 0-2", "no column"},
      {"mrdca alike.csv -k 2 --views 0-1", "not a feature"},
      {"mrdca -k 1 --matrices alike.csv", "square"},
      {"sieve", "LIMIT"},
      {"sieve 2.5", "whole number"},
      {"sieve 1e14", "10,000,000,000,000"},
      {"perceptron", "subcommand"},
      {"perceptron train data.csv", "--label"},
      {"perceptron train alike.csv", "1 distinct value"},
      {"perceptron train data.csv --glyphs 11", "--glyphs"},
      {"perceptron train --glyphs 35", "--glyphs"},
      {"perceptron train --rate 0", "--rate"},
      {"perceptron train --rounds 0", "--rounds"},
      {"perceptron classify data.csv data.csv", "not a model"},
      {"perceptron classify '" SINEW_FIXTURES "/som-1.model' data.csv", "not for perceptron"},
      {"neocognitron train --preset cats", "faces, faces-paper, digits"},
      {"neocognitron train --train-per-class 0", "--train-per-class"},
      {"neocognitron train --labels data.csv", "IDX"},
      {"neocognitron train .", "has no PGM"},
      {"neocognitron train data.csv gap.csv", "only the class"},
      {"neocognitron classify data.csv", "IMAGES"},
      {"neocognitron classify '" SINEW_FIXTURES "/som-1.model' .", "not for neocognitron"},
      {"tour newton", "jacobi, conjugate_gradients"},
      {"tour kalman --images data.csv", "tour digits"},
  }));
  CAPTURE(command);
  const scratch folder;
  folder.write("data.csv", "x,y\n1,2\n3,4\n");
  folder.write("one.csv", "x,y\n1,2\n");
  folder.write("gap.csv", "x,y\n1,2\n3,?\n");
  folder.write("alike.csv", "x,class\n1,a\n2,a\n");
  const outcome refused = run(folder, command);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.errors, ContainsSubstring(cause));
  CHECK(refused.output.empty());
  CHECK_FALSE(exists(folder / (command.substr(0, command.find(' ')) + "-out")));
}

TEST_CASE("a gap in a matrix does not suggest a flag that matrices refuse") {
  const scratch folder;
  folder.write("gap.csv", "0,1\n?,0\n");
  CHECK_THAT(run(folder, "mrdca -k 1 --matrices gap.csv").errors,
             ContainsSubstring("line 2") && !ContainsSubstring("--skip-incomplete"));
}

}  // namespace app::test
