// perceptron train and classify.
#include "examples/programs/process.hpp"
#include "support/catch.hpp"

namespace app::test {

TEST_CASE("perceptron learns its glyphs, and knows them again") {
  const scratch folder;
  const outcome trained = succeed(folder, "perceptron train --out glyphs --json");
  CHECK_THAT(trained.output, ContainsSubstring("\"converged\": true"));
  CHECK(trained.number("/accuracy") == 1);
  CHECK(trained.number("/observations") == 34);
  CHECK(trained.number("/features") == 35);
  CHECK(trained.errors.empty());
  CHECK(files_in(folder / "glyphs") == std::set<std::string>{"glyphs.csv", "model", "report.html"});

  CHECK(succeed(folder, "perceptron classify glyphs/model glyphs/glyphs.csv --json")
            .number("/accuracy") == 1);
  CHECK_THAT(folder.read("perceptron-out/predictions.csv"),
             ContainsSubstring("label,prediction\n0,0\n1,1\n") && ContainsSubstring("\nZ,Z\n"));
}

TEST_CASE("classify scales as the model did, finds features by name, and keeps labels text") {
  const scratch folder;
  folder.write("data.csv", "x,y,class\n1000,1,=low\n1001,2,=low\n1008,1,<high>\n1009,2,<high>\n");
  CHECK(succeed(folder, "perceptron train data.csv --out trained --json").number("/accuracy") == 1);
  CHECK_THAT(folder.read("trained/report.html"),
             ContainsSubstring("high") && !ContainsSubstring("<high>"));

  folder.write("new.csv", "Y;X\n1,5;1020\n?;1000\n1,5;990\n");
  // The fixture is this same model, as version 1 of the format holds it.
  for (const std::string model : {"trained/model", "'" SINEW_FIXTURES "/perceptron-1.model'"}) {
    const outcome found =
        succeed(folder, "perceptron classify " + model + " new.csv --skip-incomplete --json");
    CHECK(folder.read("perceptron-out/predictions.csv") == "line,prediction\n2,<high>\n4,'=low\n");
    CHECK_THAT(found.output, !ContainsSubstring("accuracy"));
  }

  folder.write("other.csv", "x,y,class\n990,1,=low\n990,1,<high>\n990,1,new\n1020,1,<high>\n");
  const outcome mixed = succeed(folder, "perceptron classify trained/model - --json < other.csv");
  CHECK(mixed.number("/accuracy") == 0.5);
  CHECK_THAT(mixed.errors, ContainsSubstring("never saw the labels of 1 row"));
  CHECK_THAT(
      folder.read("perceptron-out/report.html"),
      ContainsSubstring("1 wrong, most often taken for =low") && !ContainsSubstring("<high>"));
}

TEST_CASE("a model whose classes are spelt 1.0 and 2.0 knows them in any spelling") {
  const scratch folder;
  folder.write("data.csv", "x,class\n1,1.0\n2,1\n8,2.0\n9,2e+00\n");
  const outcome found = succeed(folder, "perceptron classify '" SINEW_FIXTURES
                                        "/perceptron-1-decimals.model' data.csv --json");
  CHECK(found.number("/accuracy") == 1);
  CHECK(found.errors.empty());
}

TEST_CASE("perceptron gives up on exclusive or, and says why") {
  const scratch folder;
  folder.write("xor.csv", "x,y,class\n0,0,even\n0,1,odd\n1,0,odd\n1,1,even\n");
  const outcome trained = succeed(folder, "perceptron train xor.csv --rounds 300 --json");
  CHECK_THAT(trained.output, ContainsSubstring("\"converged\": false"));
  CHECK(trained.number("/rounds") == 300);
  CHECK(trained.number("/accuracy") < 1);
  CHECK_THAT(trained.errors, ContainsSubstring("may not be separable"));
}

}  // namespace app::test
