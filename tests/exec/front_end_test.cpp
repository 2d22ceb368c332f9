// What a front end without static types, such as Python's, uses to run tapes of its own.
#include "support/expect.hpp"

using namespace sinew;

TEST_CASE("a recording is called with arguments, on a tape that no statement wrote") {
  using namespace detail;
  const std::array<std::int64_t, 1> shape{3};
  std::shared_ptr<const recording> negated;
  int result = 0;
  {
    const region_scope never_runs;
    recorder& body = statement().tape();
    const int x = body.add(parameter_at(0), element_type::i32, shape);
    result = body.add(op::map{operation::negate}, element_type::i32, shape, {x});
    negated = recording_of(result);
  }
  const vector<int> given{1, 2, 3};
  vector<int> found(3);
  recorder tape;
  const int argument = given.record_value(tape);
  const tape_output output{record_call(*negated, tape, {&argument, 1})[result]};
  CHECK_THAT(explain_tape(tape, {&output, 1}, true), ContainsSubstring("negate"));
  const std::array targets{found.target().data};
  run_tape(tape, {&output, 1}, targets);
  CHECK(to_vector(found) == std::vector{-1, -2, -3});
}

TEST_CASE("a long loop can be abandoned between its batches") {
  vector<int> v{1, 2, 3};
  const vector<int> before = v;
  detail::between_batches = [] { throw std::domain_error("enough"); };
  CHECK_THROWS_AS(loop(INT64_MAX / 2, [&](auto t) { v = 3 * v + t; }), std::domain_error);
  detail::between_batches = nullptr;
  CHECK(to_vector(v) == to_vector(before));
}
