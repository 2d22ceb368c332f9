// kmeans and mrdca.
#include <cmath>

#include "examples/programs/process.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace app::test {
namespace {

// Two groups of three, far from the origin. One label is wrong, which makes the index 12 / 37.
constexpr std::string_view two_groups =
    "t,c,y,class\n1000000000,5,0,<b>\n1000000001,5,2,<b>\n1000000002,5,4,<b>\n"
    "1000000020,5,40,=x\n1000000023,5,41,=x\n1000000026,5,42,<b>\n";

}  // namespace

TEST_CASE("kmeans writes labels, and centers in the data's units") {
  const scratch folder;
  folder.write("data.csv", two_groups);
  const outcome found = succeed(folder, "kmeans data.csv -k 2 --scale none --json");
  CHECK(files_in(folder / "kmeans-out") ==
        std::set<std::string>{"centers.csv", "labels.csv", "report.html"});
  CHECK(found.number("/inertia") == 2 + 8 + 18 + 2);
  CHECK(found.number("/adjusted_rand") == Approx(12.0 / 37));
  const csv centers(folder.read("kmeans-out/centers.csv"));
  const std::size_t low = centers.rows.at(0).at(2) < 20 ? 0 : 1;
  CHECK(centers.header == "t,c,y");
  CHECK(centers.rows.at(low) == numbers{1'000'000'001, 5, 2});
  CHECK(centers.rows.at(1 - low) == numbers{1'000'000'023, 5, 41});
  CHECK(folder.read("kmeans-out/labels.csv") ==
        (low == 0 ? "label,cluster\n<b>,0\n<b>,0\n<b>,0\n'=x,1\n'=x,1\n<b>,1\n"
                  : "label,cluster\n<b>,1\n<b>,1\n<b>,1\n'=x,0\n'=x,0\n<b>,0\n"));
  CHECK_THAT(folder.read("kmeans-out/report.html"),
             ContainsSubstring("principal axes") && !ContainsSubstring("<b>"));

  // The variances of t and y are 373 / 3 and 4583 / 12.
  CHECK(succeed(folder, "kmeans data.csv -k 2 --json").number("/inertia") ==
        Approx(20 * 3 / 373.0 + 10 * 12 / 4583.0));
}

TEST_CASE("The picture of clusters gives each principal axis its share of the variance") {
  const scratch folder;
  // The covariance has the eigenvalues 9 and 1 along the diagonals, and 0 for the constant.
  folder.write("data.csv", "x,y,c\n3,3,7\n-3,-3,7\n1,-1,7\n-1,1,7\n");
  succeed(folder, "kmeans data.csv -k 2");
  CHECK_THAT(folder.read("kmeans-out/report.html"),
             ContainsSubstring("Axis 1: 90%") && ContainsSubstring("Axis 2: 10%"));
}

TEST_CASE("a label that is spelt in two ways gets a warning") {
  const scratch folder;
  const std::string command = GENERATE("kmeans data.csv -k 2", "perceptron train data.csv");
  const auto errors = [&](const std::string& first, const std::string& second) {
    folder.write("data.csv", "x,y,class\n0,0," + first + "\n9,9," + second + "\n");
    return succeed(folder, command).errors;
  };
  CHECK_THAT(errors("Oak", "oak"), ContainsSubstring(R"("Oak" and "oak" count as two)"));
  CHECK_THAT(errors("oak", "oak."), ContainsSubstring("count as two"));
  CHECK_THAT(errors("oak", "\uFF4F\uFF41\uFF4B"), ContainsSubstring("count as two"));
  CHECK_THAT(errors("oak", "#DIV/0!"), ContainsSubstring("error value"));
  CHECK_THAT(errors("A", "a"), !ContainsSubstring("count as two"));
}

// The shapes are those of other tests, so that few kernels are compiled for this one.
TEST_CASE("maps, streams and matrices get the warning about a label's spelling too") {
  const scratch folder;
  folder.write("four.csv", "x,class\n0,Oak\n2,Oak\n8,oak\n9,oak\n");
  folder.write("two.csv", "x,y,class\n0,9,Oak\n9,0,oak\n");
  std::string matrix;
  for (int i = 0; i < 6; ++i) matrix += i < 3 ? "0,0,0,1,1,1,Oak\n" : "1,1,1,0,0,0,oak\n";
  folder.write("matrix.csv", matrix);
  for (const std::string command :
       {"som four.csv --rows 1 --cols 2 --epochs 2", "ubisom project som-out/model four.csv",
        "ubisom train two.csv --rows 2 --cols 3",
        "ubisom train - --range 0,9 --rows 2 --cols 3 < two.csv",
        "mrdca --matrices matrix.csv matrix.csv --label 6 -k 2 --init 0,5"}) {
    CAPTURE(command);
    CHECK_THAT(succeed(folder, command).errors,
               ContainsSubstring(R"("Oak" and "oak" count as two)"));
  }
}

TEST_CASE("mrdca gives the same clusters from a table and from its matrices") {
  const scratch folder;
  folder.write("data.csv", two_groups);
  // Around rows 1 and 4, t spreads by 2 and 6 and y by 4 and 2. The dispersions are 66 and 117.
  const double criterion = 2 * (std::sqrt(2 * 4) + std::sqrt(6 * 2)) / std::sqrt(66 * 117);
  const outcome table = succeed(folder, "mrdca data.csv -k 2 --init 0,5 --json");
  CHECK(table.number("/criterion") == Approx(criterion));
  CHECK((table.number("/medoids/0/0") == 1 && table.number("/medoids/1/0") == 4));
  CHECK(table.number("/weights/0/0") == Approx(std::sqrt((4.0 / 117) / (2.0 / 66))));
  CHECK(table.list("/weights/1").size() == 2);
  CHECK(table.number("/iterations") == 1);
  CHECK(table.number("/adjusted_rand") == Approx(12.0 / 37));
  CHECK_THAT(folder.read("mrdca-out/report.html"),
             ContainsSubstring("weights of the views") && !ContainsSubstring("<b>"));
  CHECK(succeed(folder, "mrdca data.csv -k 2 --init 0,5 --views Y,0-0 --json").text("/views/0") ==
        "y");

  for (const auto& [name, column] : {std::pair("t.csv", numbers{0, 1, 2, 20, 23, 26}),
                                     {"y.csv", numbers{0, 2, 4, 40, 41, 42}}}) {
    std::string text;
    for (std::size_t e = 0; e < 36; ++e)
      text += std::to_string(std::abs(column[e / 6] - column[e % 6])) + (e % 6 == 5 ? "\n" : ",");
    folder.write(name, text);
  }
  const outcome given = succeed(folder, "mrdca --matrices t.csv y.csv -k 2 --init 0,5 --json");
  CHECK(given.number("/criterion") == Approx(criterion * std::sqrt(66 * 117)));
  CHECK(csv(folder.read("mrdca-out/labels.csv")).column(0) == numbers{0, 0, 0, 1, 1, 1});
}

TEST_CASE("mrdca reaches the known criteria of Iris and Wine") {
  const auto tables = sinew::test::data_file("tables");
  const scratch folder;
  const outcome iris =
      succeed(folder, "mrdca -k 3 --json '" + (tables / "iris.csv").string() + "'");
  CHECK(iris.number("/criterion") == Approx(1.475926).epsilon(1e-6));
  CHECK(iris.number("/adjusted_rand") == Approx(.772).margin(.0005));
  const outcome wine =
      succeed(folder, "mrdca -k 3 --json '" + (tables / "wine.csv").string() + "'");
  CHECK(wine.number("/criterion") == Approx(9.305180).epsilon(1e-6));
  CHECK(wine.number("/adjusted_rand") == Approx(.830).margin(.0005));
}

}  // namespace app::test
