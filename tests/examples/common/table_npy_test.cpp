// Tables in NumPy's format.
#include <cmath>

#include "examples/common/tables.hpp"
#include "support/npy_bytes.hpp"

namespace app::test {

using sinew::test::npy_of_doubles;

TEST_CASE("A .npy file is a table in either order, whatever its name") {
  const table rows = read_text(npy_of_doubles("(2, 3)", {1, 2, 3, 4, 5, 6}));
  CHECK(rows.values == numbers{1, 2, 3, 4, 5, 6});
  CHECK(rows.schema.features.size() == 3);
  const table chosen = read_text(npy_of_doubles("(2, 3)", {1, 4, 2, 5, 3, 6.5}, "True"),
                                 {.label = "2", .ignore = {"0"}});
  CHECK(chosen.values == numbers{2, 5});
  CHECK(chosen.labels == words{"3", "6.5"});
  CHECK(read_text(npy_of_doubles("(3,)", {7, 8, 9})).rows() == 3);
}

TEST_CASE("A .npy table's faults are named") {
  const std::string gap = npy_of_doubles("(3, 2)", {1, 2, 3, NAN, 5, 6});
  CHECK_THAT(refusal(gap), ContainsSubstring("row 2, column 1: nan is a missing value"));
  const table rest = read_text(gap, {.incomplete = incomplete_rows::skip});
  CHECK(rest.lines == std::vector<std::int64_t>{1, 3});
  CHECK(rest.skipped == 1);
  CHECK_THAT(refusal(npy_of_doubles("(1, 1, 1)", {1})), ContainsSubstring("3 axes"));
  CHECK_THAT(refusal(npy_of_doubles("(0, 2)", {})), ContainsSubstring("no rows"));
  CHECK_THAT(refusal(npy_of_doubles("(2, 0)", {})), ContainsSubstring("no column"));
  CHECK_THAT(refusal(npy_of_doubles("(1, 100001)", {})), ContainsSubstring("limit"));
  CHECK_THAT(refusal(npy_of_doubles("(1000000000000, 2)", {1})), ContainsSubstring("cut short"));
}

}  // namespace app::test
