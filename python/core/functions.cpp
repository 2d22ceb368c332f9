#include "functions.hpp"

#include "binding.hpp"
#include "views.hpp"

namespace sinew::detail::lazy {
namespace {

/// A traced function, with the values from outside it that it reads. They are its last arguments.
struct closure {
  std::shared_ptr<const function> body;
  nodes captured;

  [[nodiscard]] nodes with_captured(nodes arguments) const {
    arguments.append(captured);
    return arguments;
  }

  /// Writes a call into a function whose last parameters are the captured values.
  list<int> write_call(function_writer& outer, list<int> arguments) const {
    const int count = outer.parameters.count();
    arguments.append(outer.parameters.part(count - captured.count(), count));
    const list<int> moved = record_call(*body->tape, function_writer::tape(), arguments);
    outer.made.has_loop |= body->has_loop;
    list<int> results;
    for (const int result : body->results) results.push_back(moved[result]);
    return results;
  }
};

class trace_scope {
 public:
  explicit trace_scope(bool differentiates) : outer_(tracing) {
    tracing = {pending.next_serial++, differentiates || outer_.differentiates, &outer_};
  }
  trace_scope(const trace_scope&) = delete;
  trace_scope& operator=(const trace_scope&) = delete;
  ~trace_scope() { tracing = outer_; }

 private:
  open_trace outer_;
};

node_ref parameter_like(const signature& example, bool is_counter) {
  std::unique_ptr<node> made(new node{example, form::parameter});
  made->word = is_counter ? 1 : 0;
  made->trace = tracing.name;
  return add_node(std::move(made));
}

/// Calls `f` with a list of parameters like `examples`. It returns a list of arrays.
closure trace(const nb::callable& f, nb::handle examples, bool differentiates, bool counts) {
  const trace_scope scope(differentiates);
  nodes parameters;
  for (const node_ref& each : nodes_of(examples))
    parameters.push_back(parameter_like(*each, counts && parameters.empty()));
  const nodes results = nodes_of(f(parameters));
  list<node*> roots;
  for (const node_ref& each : results) {
    require_open_trace(*each);
    roots.push_back(each.get());
  }

  subgraph graph(roots, tracing.name);
  closure made;
  for (node* each : graph.in_order) {
    const bool is_own = each->is == form::parameter && each->trace == tracing.name;
    if (graph.is_leaf(*each) && !is_own) made.captured.push_back(node_ref(each));
  }
  const nodes arguments = made.with_captured(parameters);
  function_writer writer(arguments);
  for (int i = 0; i < arguments.count(); ++i) graph.bind(*arguments[i], writer.parameters[i]);
  for (node* each : graph.in_order) graph.write_if_computed(*each, function_writer::tape());
  for (node* each : roots) writer.add_result(graph.write(*each, function_writer::tape()), *each);
  writer.made.has_loop = graph.has_loop;
  made.body = writer.finish();
  return made;
}

/// `step` takes the counter and the state, and gives the next state.
nodes looped(const closure& step, const node_ref& steps, nb::handle first_state) {
  nodes arguments{converted(steps, element_type::i64)};
  arguments.append(nodes_of(first_state));
  const int carried = arguments.count() - 1;
  arguments = step.with_captured(arguments);

  // The state lies in containers without types, which the region carries as it does any others.
  list<signature> state = step.body->signatures;
  list<storage_ref> unused(state.size());
  const auto container = [&](int i) {
    return container_ref{&unused[i], state[i].type, state[i].shape};
  };
  function_writer writer(arguments);
  const statement now;
  for (int i = 0; i < carried; ++i) {
    declare_in_region(container(i));
    now.assign(container(i), writer.parameters[1 + i], state[i].shape);
  }
  const std::int64_t max_steps = arguments[0]->is == form::number ? arguments[0]->word : -1;
  list<int> before{writer.region().open_loop(writer.parameters[0], false, max_steps).node};
  for (int i = 0; i < carried; ++i) before.push_back(now.value_of(container(i)));
  const list<int> after = step.write_call(writer, before);
  for (int i = 0; i < carried; ++i) {
    if (after[i] != before[1 + i]) now.assign(container(i), after[i], state[i].shape);
  }
  writer.region().close_loop(-1, false);
  for (int i = 0; i < carried; ++i) writer.add_result(now.value_of(container(i)), state[i]);
  writer.made.has_loop = true;
  return call(writer.finish(), arguments);
}

/// The scalar that `f` gives, and then its gradient in each argument.
nodes value_and_gradients(const closure& f, nb::handle at) {
  const nodes x = nodes_of(at), arguments = f.with_captured(x);
  function_writer writer(arguments);
  recorder& tape = function_writer::tape();
  list<int> independents;
  for (int i = 0; i < x.count(); ++i) {
    independents.push_back(tape.add(op::independent{{}, tape.here().nodes}, x[i]->type, x[i]->shape,
                                    {writer.parameters[i]}));
  }
  const signature& y = f.body->signatures[0];
  list<int> operands{f.write_call(writer, independents)[0],
                     tape.add(op::constant{to_word(1.0)}, y.type, {})};
  operands.append(independents);
  const int pullback = tape.add(op::pullback{}, element_type::i64, {}, operands);
  const auto add_result = [&](int operand, const signature& of) {
    writer.add_result(tape.add(op::result{operand}, of.type, of.shape, {pullback}), of);
  };
  add_result(op::pullback::value_at, y);
  for (int i = 0; i < x.count(); ++i) add_result(op::pullback::first_argument_at + i, *x[i]);
  return call(writer.finish(), arguments);
}

}  // namespace

function_writer::function_writer(const nodes& arguments) {
  if (tracing.differentiates) differentiated_.emplace();
  for (const node_ref& each : arguments)
    parameters.push_back(tape().add(parameter_at(parameters.count()), each->type, each->shape));
}

void function_writer::add_result(int on_tape, const signature& of) {
  made.results.push_back(on_tape);
  made.signatures.push_back(of);
}

std::shared_ptr<const function> function_writer::finish() {
  made.tape = recording_of(0);
  made.weight = tape().here().nodes + 1;
  return std::make_shared<const function>(std::move(made));
}

nodes call(const std::shared_ptr<const function>& callee, nodes arguments) {
  std::unique_ptr<node> made(
      new node{{}, form::call, node_kind::kernel_call, op_role::call, std::move(arguments)});
  made->callee = callee;
  made->weight = callee->weight;
  const node_ref called = add_node(std::move(made));
  nodes results;
  for (const signature& each : callee->signatures) {
    std::unique_ptr<node> result(
        new node{each, form::result, node_kind::result, op_role::array, {called}});
    result->word = results.count();
    result->weight = 1;
    results.push_back(each.size() == 0 ? stored_node(each, {}) : add_node(std::move(result)));
  }
  return results;
}

void bind_functions(nb::module_& module) {
  const auto apply = [](const closure& f, nb::handle arguments) {
    return call(f.body, f.with_captured(nodes_of(arguments)));
  };
  const auto is_reusable = [](const closure& f) {
    return std::ranges::all_of(f.captured, [](const node_ref& each) { return each->trace == 0; });
  };
  nb::class_<closure>(module, "Closure")
      .def("__call__", apply, recorded())
      .def("loop", looped)
      .def("value_and_gradients", value_and_gradients)
      .def_prop_ro("is_reusable", is_reusable);
  module.def("trace", trace, recorded()).def("is_differentiating", [] {
    return tracing.differentiates;
  });
}

}  // namespace sinew::detail::lazy
