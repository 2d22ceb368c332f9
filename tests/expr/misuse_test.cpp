// The commonest mistakes that compile. The first line of each error says what to change.
// tests/compile_errors/ has those that do not.
#include "support/expect.hpp"

namespace sinew::test {
namespace {

std::string first_line_of_error(const std::function<void()>& mistake) {
  try {
    mistake();
  } catch (const error& failure) {
    const std::string message = failure.what();
    return message.substr(0, message.find('\n'));
  }
  return "no error";
}

}  // namespace

TEST_CASE("a common mistake is told what to change") {
  const matrix<float> m(800, 4);
  vector<float> v(800);
  expr<float, 1> formula = v;
  const auto check = [](const char* advice, const std::function<void()>& mistake) {
    CHECK_THAT(first_line_of_error(mistake), ContainsSubstring(advice));
  };
  check("use as_column()", [&] { (void)(m - v); });
  check("use slice, reshape or expand_dims", [&] { (void)(v + m[0]); });
  check("transpose the right side", [&] { (void)matmul(m, m); });
  check("Use pad", [&] { (void)windows<1>(m, 5); });
  check("Decide with when(condition, body)", [&] {
    loop(3, [&](auto t) {
      if (v[t] > 0) v += 1;
    });
  });
  check("Give it that shape before", [&] { loop(3, [&] { v = concatenate<0>(v, v); }); });
  check("Carry the value in a container", [&] { loop(3, [&] { formula = formula + 1; }); });
  check("Assign it to a container that is declared outside", [&] {
    std::optional<expr<std::int64_t, 0>> last;
    loop(3, [&](auto t) { last.emplace(t); });
    v = *last;
  });
}

}  // namespace sinew::test
