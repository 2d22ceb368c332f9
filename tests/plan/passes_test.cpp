// The builder's rules, the verifier, the printer and the passes, on graphs written by hand.
#include "plan/graph_writer.hpp"
#include "sinew/graph/verify.hpp"
#include "sinew/plan/planner.hpp"
#include "support/catch.hpp"

using namespace sinew::detail;
using namespace sinew::test;

namespace {

/// The graph after the pass `name`, as text.
std::string after(const std::string& name, const graph& nodes) {
  const std::string all = make_plan(nodes, nvidia, {.list_graphs = true}).graphs;
  const std::size_t start = all.find('\n', all.find("// " + name)) + 1;
  return all.substr(start, all.find("\n\n", start) - start);
}

std::string choices_of(const graph& nodes, const device_traits& traits) {
  const blas_query no_scratch = [](const product_shape&) { return std::optional<std::size_t>(0); };
  const std::string text = describe(make_plan(nodes, traits, {}, no_scratch));
  return text.substr(0, text.find("// kernel"));
}

value times(value a, value b) { return matrix_product(a, b); }

/// `maximum(x v, 0) w`
graph layers(std::int64_t rows, std::int64_t hidden, std::int64_t outputs) {
  graph_writer made;
  const value x = made.input(f32, {rows, 64}), v = made.input(f32, {64, hidden});
  const value active = mapped(operation::maximum, {times(x, v), constant_like(x, 0)});
  return made.finish(times(active, made.input(f32, {hidden, outputs})));
}

graph product_of(std::int64_t m, std::int64_t k, std::int64_t n) {
  graph_writer made;
  const value a = made.input(f32, {m, k});
  return made.finish(times(a, made.input(f32, {k, n})));
}

}  // namespace

TEST_CASE("the builder converts, broadcasts and refuses") {
  graph_writer made;
  const value bytes = made.input(element_type::u8, {5, 1}), reals = made.input(f32, {3});
  CHECK(text_of((bytes + bytes).data()) == "int(5, 1)");
  CHECK(text_of((bytes + reals).data()) == "float(5, 3)");
  CHECK(text_of(summed(bytes, {0}).data()) == "long(1)");
  CHECK(bytes + reals == bytes + reals);
  CHECK_THROWS_WITH(reals + made.input(f32, {4}),
                    ContainsSubstring("operator+") && ContainsSubstring("(3) (4)"));
  CHECK_THROWS_AS(reshaped(reals, {4}), sinew::shape_error);
  CHECK_THROWS_AS(summed(reals, {1}), sinew::shape_error);
  CHECK_THROWS_AS(times(bytes, bytes), sinew::shape_error);
}

TEST_CASE("a write's mode is printed by its name") {
  CHECK(attribute_printer::text_of(write_mode::minimum) == "minimum");
  CHECK(attribute_printer::text_of(write_mode::exchange) == "exchange");
  CHECK(attribute_printer::text_of(write_mode::add_in_order) == "add_in_order");
}

TEST_CASE("a graph has no limit on rank") {
  graph_writer made;
  dims shape = dims::filled(70, 1);
  shape[3] = 4, shape[69] = 100;
  const value sums = summed(made.input(f32, shape), {0, 69});
  CHECK(sums.rank() == 68);
  const plan planned = make_plan(made.finish(sums), nvidia);
  CHECK(planned.steps.count() == 1);
  CHECK(planned.block_bytes[planned.block_of[planned.outputs[0]]] == 16);
}

TEST_CASE("the verifier names a node that breaks its rule") {
  graph_writer made;
  const value x = made.input(f32, {3});
  const value sum = x + x;
  made.finish(made.add(op::sort{}, {sum}));
  CHECK_NOTHROW(verify(made, "test", true));
  CHECK_THROWS_WITH(verify(made, "test", false), ContainsSubstring("not expanded"));
  made.nodes.nodes[sum.id].shape = {4};
  CHECK_THROWS_WITH(verify(made, "test", true),
                    ContainsSubstring("'test'") && ContainsSubstring("%1 = map %0 %0"));
  made.nodes.nodes[sum.id].shape = {3};
  made.open_scope(false);
  made.nodes.nodes[x.id].scope = made.scope;
  CHECK_THROWS_WITH(verify(made, "test", true), ContainsSubstring("another loop"));
}

TEST_CASE("a sum of products is one contraction, however it was spelled") {
  const auto spelled = [](bool as_product) {
    graph_writer made;
    const value a = made.input(f32, {5, 7}), b = made.input(f32, {6, 7});
    const value columns = with_axis_moved(b, 0, 1);
    return made.finish(as_product ? times(a, columns)
                                  : summed(with_unit_axis(a, 2) * columns, {1}));
  };
  for (const bool as_product : {true, false}) {
    CHECK_THAT(after("simplify", spelled(as_product)),
               ContainsSubstring(
                   "contract %0 %1 labels=3 left=(0, 1) right=(2, 1) summed=(1) : float(5, 6)") &&
                   !ContainsSubstring("permute"));
  }
}

TEST_CASE(
    "a hidden layer is recomputed, stored or chunked, whichever is cheapest within the budget") {
  for (const device_traits& traits : {nvidia, cpu}) {
    CHECK_THAT(choices_of(layers(8192, 1024, 4), traits), !ContainsSubstring("stored"));
    CHECK_THAT(choices_of(layers(8192, 1024, 256), traits),
               ContainsSubstring("(8192, 1024) is stored:"));
    const graph wide = layers(65536, 16384, 256);
    CHECK_THAT(choices_of(wide, traits), ContainsSubstring("stored in chunks"));
    for (const std::int64_t bytes : make_plan(wide, traits).block_bytes)
      CHECK(bytes <= scratch_budget(wide));
  }
}

TEST_CASE("a product goes to CLBlast only where that repays its padding") {
  device_traits older = nvidia;
  older.ptx_level = 80;
  CHECK_THAT(choices_of(product_of(4096, 4096, 4096), older), ContainsSubstring("left to CLBlast"));
  CHECK_THAT(choices_of(product_of(1 << 20, 64, 64), older), !ContainsSubstring("CLBlast"));
  CHECK_THAT(choices_of(product_of(512, 512, 512), older), !ContainsSubstring("CLBlast"));
  CHECK_THAT(choices_of(product_of(4096, 4096, 4096), nvidia), ContainsSubstring("(matrix_tile)"));
}
