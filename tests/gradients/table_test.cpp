// Walks the tables of operations, so that a new one cannot be left without a derivative.
#include "sinew/passes/derivatives/table.hpp"
#include "support/catch.hpp"

TEST_CASE("each operation has a derivative or a stated reason") {
  using namespace sinew::detail;
  for (std::size_t i = 0; i < op_table.size(); ++i) {
    const auto kind = static_cast<node_kind>(i);
    INFO(row_of(kind).name);
    CHECK((derivative_of(kind) == nullptr) != (reason_for_no_rule(kind) == nullptr));
  }
}

TEST_CASE("each elementwise operation on floats has a derivative or a stated reason") {
  using namespace sinew::detail;
  for (std::size_t i = 0; i < operation_table.size(); ++i) {
    const auto function = static_cast<operation>(i);
    INFO(row_of(function).name);
    builder nodes;
    const value real = nodes.add(op::input{}, {}, {element_type::f32});
    const value result = mapped(function, values::filled(row_of(function).operands, real));
    values x;
    for (const int operand : result.data().operands) x.push_back(nodes[operand]);
    backward_step at{x, result, real, gaps::none, {function == operation::select ? 1 : 0}};
    if (reason_for_no_rule(function) == nullptr) {
      CHECK_NOTHROW(pull_back(op::map{function}, at));
    } else {
      CHECK_THROWS_WITH(pull_back(op::map{function}, at), ContainsSubstring("has no derivative"));
    }
  }
}
