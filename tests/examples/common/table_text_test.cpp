// Text tables as people save them.
#include "examples/common/tables.hpp"

namespace app::test {

using namespace std::string_literals;

TEST_CASE("A table reads the same however it was saved") {
  const std::string text = GENERATE(
      as<std::string>(), "x,y,class\n1.5,-2,a\n3,4.25,b\n", "x,y,class\r\n1.5,-2,a\r\n3,4.25,b\r\n",
      "x,y,class\r1.5,-2,a\r3,4.25,b", "x,y,class\r\n1.5,-2,a\r3,4.25,b\n",
      "\uFEFFx,y,class\n1.5,-2,a\n3,4.25,b\n",
      "\uFEFF\"x\",\"y\",\"class\"\n\"1.5\",\"-2\",\"a\"\n\"3\",\"4.25\",\"b\"\n",
      "x;y;class\n1.5;-2;a\n3;4.25;b\n", "x;y;class\n1,5;-2;a\n3;4,25;b\n",
      "x\ty\tclass\n1.5\t-2\ta\n3\t4.25\tb\n", "x\ty\tclass\n1,5\t-2\ta\n3\t4,25\tb\n",
      "  x    y class\n1.5   -2 a  \n  3 4.25\tb\n", "x y class\n1,5 -2 a\n3 4,25 b\n",
      "x,y,class\n\"1,5\",-2,a\n3,\"4,25\",b\n",
      "x , y , class \n 1.5,\t-2 , a\n3,\u00A04.25,\" b\"\n", "x,y,class,\n1.5,-2,a,\n3,4.25,b,\n",
      "x,y,class\n1.5,-2,a,\n3,4.25,b,\n", "x,y,class,\n1.5,-2,a\n3,4.25,b\n",
      "x,y,class\n1.5,-2,a,\n3,4.25,b\n", ",x,y,class\n,1.5,-2,a\n,3,4.25,b\n",
      "\n\nx,y,class\n\n1.5,-2,a\n  \n,,\n3,4.25,b\n,,\n\n",
      "Results\nx,y,class\n1.5,-2,a\n3,4.25,b\n", "Results,,\n,,\nx,y,class\n1.5,-2,a\n3,4.25,b\n",
      "Trial 3, Lisbon, 2024\nx,y,class\n1.5,-2,a\n3,4.25,b\n",
      "Trial 3, in Lisbon\nx;y;class\n1,5;-2;a\n3;4,25;b\n",
      "Results of trial 3 in Lisbon\nx y class\n1.5 -2 a\n3 4.25 b\n",
      "By:,Ana\nRows:,2\n\nx,y,class\n1.5,-2,a\n3,4.25,b\n",
      "sep=;\nx;y;class\n1,5;-2;a\n3;4,25;b\n", "Size,,Kind\nx,y,class\n1.5,-2,a\n3,4.25,b\n",
      "# x y class\n1.5 -2 a\n3 4.25 b\n", "# made by hand\n# x,y,class\n1.5,-2,a\n3,4.25,b\n",
      ",x,y,class\n0,1.5,-2,a\n1,3,4.25,b\n",
      "\"\",\"x\",\"y\",\"class\"\n\"1\",1.5,-2,\"a\"\n\"2\",3,4.25,\"b\"\n",
      "\"x\" \"y\" \"class\"\n\"1\" 1.5 -2 \"a\"\n\"2\" 3 4.25 \"b\"\n",
      "x,y,class\n+15E-1,\u22122.,a\n003,.425e1,b\n", "class,x,y\na,1.5,-2\nb,3,4.25\n");
  CAPTURE(text);
  const table read = read_text(text);
  CHECK(read.values == numbers{1.5, -2, 3, 4.25});
  CHECK(read.labels == words{"a", "b"});
  CHECK(read.schema.feature_names() == words{"x", "y"});
  CHECK(read.schema.warnings.empty());
}

TEST_CASE("A table with no header keeps its first row") {
  const std::string text = GENERATE(
      as<std::string>(), "1.5,-2,a\n3,4.25,b\n", "\uFEFF1.5,-2,a\n3,4.25,b", "1,5;-2;a\n3;4,25;b\n",
      "Results\n1.5,-2,a\n3,4.25,b\n", "Results,,\n1.5,-2,a\n3,4.25,b\n",
      "p 1.5 -2 a\nq 3 4.25 b\n", "# run 1, 2\n1.5,-2,a\n3,4.25,b\n");
  CAPTURE(text);
  const table read = read_text(text);
  CHECK(read.values == numbers{1.5, -2, 3, 4.25});
  CHECK(read.labels == words{"a", "b"});
  CHECK(read.schema.feature_names() == words{"", ""});
}

TEST_CASE("Tables of one column or one row") {
  CHECK(read_text("petal length\n1.5\n2\n").values == numbers{1.5, 2});
  CHECK(read_text("1.5\n2\n").values == numbers{1.5, 2});
  CHECK(read_text("x;\n1,5;\n2;\n").values == numbers{1.5, 2});
  CHECK(read_text("1,5\n2,5\n").values == numbers{1, 5, 2, 5});
  CHECK(read_text("7").values == numbers{7});
  CHECK(read_text("a,b\n1,2").values == numbers{1, 2});
}

TEST_CASE("Labels keep what is inside their quotes, and lines are counted as an editor does") {
  const table read = read_text(
      "x,class\r\n1,\"a,b;c\"\r\n\r\n2,\"two\r\nlines\"\r\n3,\"say \"\"hi\"\"\"\r\n4,5\" disk\r\n");
  CHECK(read.labels == words{"a,b;c", "two\nlines", "say \"hi\"", "5\" disk"});
  CHECK(read.lines == std::vector<std::int64_t>{2, 4, 6, 7});
  CHECK(read_text("1\t2\t3 stars\n3\t4\t5 stars\n").labels == words{"3 stars", "5 stars"});
  CHECK(read_text("x,class\n1,caf\u00E9\n2,cafe\u0301\n").labels ==
        words{"caf\u00E9", "caf\u00E9"});
}

TEST_CASE("A forgotten quote swallows no rows") {
  CHECK_THAT(refusal("x,class\n1,\"a\n2,b\n"), ContainsSubstring("line 2: a quote opens"));
  CHECK_THAT(refusal("x,class\n1,\"a\n2,\"b\"\n3,c\n"), ContainsSubstring("line 2: a quote opens"));
}

TEST_CASE("A first row that could be a header or data asks for a flag") {
  const std::string text = GENERATE(as<std::string>(), "nm,400,410\n1,2,3\n4,5,6\n",
                                    "0,1,2\n1.5,2,3\n4,5,6\n", "2019,2020,2021\n1,2,3\n4,5,6\n");
  CHECK_THAT(refusal(text), ContainsSubstring("line 1") && ContainsSubstring("--no-header"));
  CHECK(read_text(text, {.header = true}).rows() == 2);
}

TEST_CASE("Flags overrule the guess at the header") {
  CHECK(read_text("0,1,2\n1.5,2,3\n", {.header = false}).values == numbers{0, 1, 2, 1.5, 2, 3});
  CHECK(read_text("Title\n7,9\n1,2\n", {.header = true}).schema.feature_names() == words{"7", "9"});
  CHECK_THAT(refusal("x,y\n1,2\n3,4\n", {.header = false}),
             ContainsSubstring("line 1, column 0: \"x\" is not a number"));
  CHECK(read_text("9,9\n1,2\n", {.skip_lines = 1}).values == numbers{1, 2});
}

TEST_CASE("Headers made of numbers are recognised where they can be") {
  CHECK(read_text(",0,1\n0,5,6\n1,7,8\n").values == numbers{5, 6, 7, 8});
  CHECK(read_text("400,410,class\n5,6,a\n7,8,b\n").values == numbers{5, 6, 7, 8});
  CHECK(read_text("Na,K\n5,6\n7,8\n").schema.feature_names() == words{"Na", "K"});
}

TEST_CASE("A bad row near the top is reported, not taken for a title") {
  CHECK_THAT(refusal("x,y\ncm,kg\n1,2\n"), ContainsSubstring("line 2, column \"x\""));
  CHECK_THAT(refusal("x,y\n1,\n3,4\n5,6\n"), ContainsSubstring("line 2, column \"y\""));
  CHECK_THAT(refusal("1,?\n3,4\n5,6\n"), ContainsSubstring("line 1, column 1"));
  CHECK_THAT(refusal("#DIV/0!,2\n3,4\n5,6\n"), ContainsSubstring("line 1"));
  CHECK_THAT(refusal("1,2\n3,4,5\n6,7,8\n"), ContainsSubstring("line 1, column 2"));
  CHECK_THAT(refusal("x,y\n1,5,2,5\n3,5,4,5\n"),
             ContainsSubstring("line 1: 2 cells, but the rows below have 4"));
  CHECK_THAT(read_text("petal length width\n1 2\n3 4\n").schema.warnings.at(0),
             ContainsSubstring("line 1 is left out"));
}

TEST_CASE("A comma that could mark decimals or thousands asks for a flag") {
  const std::string tabs = "x\ty\n1,234\t5\n12,500\t6\n";
  CHECK_THAT(refusal(tabs), ContainsSubstring("\"1,234\"") && ContainsSubstring("--decimal"));
  CHECK(read_text(tabs, {.decimal = ','}).values == numbers{1.234, 5, 12.5, 6});
  CHECK(read_text(tabs, {.decimal = '.'}).values == numbers{1234, 5, 12500, 6});

  const std::string grouped = "x;y\n1.234,5;5\n2 000;6\n";
  CHECK_THAT(refusal(grouped), ContainsSubstring("thousands") && ContainsSubstring("--decimal"));
  CHECK(read_text(grouped, {.decimal = ','}).values == numbers{1234.5, 5, 2000, 6});

  CHECK_THAT(refusal("x;y\n1,5;2\n1.5;2\n"), ContainsSubstring("on line 3 has a point"));
  CHECK_THAT(refusal("x\n1,5\n2,25\n"), ContainsSubstring("--decimal comma"));
  CHECK(read_text("x\n1,5\n2,25\n", {.decimal = ','}).values == numbers{1.5, 2.25});
}

TEST_CASE("The first decimal comma may come after the rows that guesses look at") {
  CHECK(read_text("x;y\n" + repeated("1;2\n", 1500) + "3;4,5\n").values.back() == 4.5);
}

TEST_CASE("Another separator is named by a flag") {
  CHECK_THAT(refusal("x|y\n1|2\n"), ContainsSubstring("--separator"));
  CHECK(read_text("x|y\n1|2\n", {.separator = '|'}).values == numbers{1, 2});
}

TEST_CASE("Another encoding is named by a flag") {
  const std::string latin = "x,class\n1,a\n2,caf\xE9\n";
  CHECK_THAT(refusal(latin), ContainsSubstring("line 3") && ContainsSubstring("--encoding"));
  CHECK(read_text(latin, {.encoding = "windows-1252"}).labels == words{"a", "caf\u00E9"});

  const std::string wide = "\xFF\xFEx\0\n\0007\0\n\0"s;
  CHECK_THAT(refusal(wide), ContainsSubstring("--encoding"));
  CHECK_THAT(refusal(wide.substr(2)), ContainsSubstring("--encoding"));
  CHECK(read_text(wide, {.encoding = "utf-16"}).values == numbers{7});
  CHECK_THAT(refusal("1\n", {.encoding = "klingon"}), ContainsSubstring("not an encoding"));
}

TEST_CASE("Characters and line ends survive the seams between reads") {
  // A row of 7 bytes puts a seam of any power of two at each of its bytes in turn.
  constexpr std::size_t rows = 70'000;
  const table read = read_text(repeated("1,\u20AC\r\n", rows));
  CHECK((read.labels == words(rows, "\u20AC")));
  CHECK(read.lines.back() == rows);
}

TEST_CASE("Input that is no table, or is past a limit, is refused") {
  CHECK_THAT(refusal(""), ContainsSubstring("is empty"));
  CHECK_THAT(refusal("\n \n"), ContainsSubstring("is empty"));
  CHECK_THAT(refusal("x,y\n"), ContainsSubstring("no rows of numbers"));
  CHECK_THAT(refusal(std::string(5 << 20, '1')), ContainsSubstring("limit of 4 MiB"));
  CHECK_THAT(refusal(repeated("1,", 100'001)), ContainsSubstring("limit of 100000 columns"));
  CHECK_THAT(refusal("1\n1e200\n"), ContainsSubstring("limit of 1e+100"));
  const scratch folder;
  CHECK_THAT(complaint([&] { read_table(folder / "absent"); }), ContainsSubstring("No such file"));
  CHECK_THAT(complaint([&] { read_table(folder.path()); }), ContainsSubstring("directory"));
}

}  // namespace app::test
