#include "property/generator.hpp"

#include "property/differences.hpp"
#include "property/formula_generator.hpp"

namespace sinew::test {
namespace {

/// Extents on each side of the widths of vectors, warps, groups and unrolled loops.
dims small_shape(dice& roll) {
  for (;;) {
    dims shape;
    for (int rank = roll.among<int>({1, 2, 2, 2, 3}); rank > 0; --rank) {
      shape.push_back(roll.among(roll.chance(6)    ? dims{0, 1, 1}
                                 : roll.chance(55) ? dims{2, 3, 4, 5, 7, 8, 13, 16}
                                                   : dims{17, 31, 32, 33, 64, 67, 131, 257, 800}));
    }
    if (product(shape) <= 6000) return shape;
  }
}

/// Over 2^16 elements, where schedules vectorise, unroll and split.
dims large_shape(dice& roll) {
  dims shape;
  for (int rank = roll.among<int>({0, 1, 1, 1, 1, 2}); rank > 0; --rank) {
    shape.push_back(roll.among(shape.empty() ? dims{2, 3, 4, 5, 10, 16, 17, 33, 64, 100, 256, 263}
                                             : dims{2, 3, 8, 19, 36}));
  }
  const std::int64_t size = roll.between(1 << 16, 100'000);
  const std::int64_t rest = detail::divide_up(size, product(shape));
  const std::int64_t multiple = roll.among(dims{1, 1, 4, 64});
  const int at = roll.chance(60) ? 0 : shape.count();
  return spliced(shape, at, 0, {detail::divide_up(rest, multiple) * multiple});
}

class program_generator {
 public:
  program_generator(dice& roll, program_size size)
      : roll_(roll),
        shape_(size == program_size::large ? large_shape(roll) : small_shape(roll)),
        formulas_(roll, program_, shape_) {}

  program any_program(program_kind kind) {
    add_statements(kind);
    return std::move(program_);
  }

  /// Most containers of doubles start as parts of the argument. Those that the program assigns to
  /// end as parts of the result.
  vector_function any_function(program_kind kind) {
    formulas_.differentiable = true;
    add_statements(kind);
    list<int> inputs;
    list<int> outputs;
    for (int id = 0; id < program_.variables.count(); ++id) {
      const variable& each = program_.variables[id];
      if (each.kind != role::global || each.type != element_type::f64) continue;
      if (roll_.chance(80)) inputs.push_back(id);
      if (assigns_to(program_.statements, id)) outputs.push_back(id);
    }
    list<statement> all;
    const int argument = add_joined(inputs, [&](const formula& part, const formula& x) {
      all.push_back({.target = x->name, .value = reshape(part, x->shape)});
    });
    all.append(program_.statements);
    const int result = add_joined(outputs, [&](const formula& part, const formula& x) {
      all.push_back({.kind = action::write,
                     .target = part->operands[0]->name,
                     .value = reshape(x, part->shape),
                     .place = part});
    });
    program_.statements = all;
    return {std::move(program_), argument, result};
  }

 private:
  static bool assigns_to(const list<statement>& body, int id) {
    return std::ranges::any_of(
        body, [&](const statement& s) { return s.target == id || assigns_to(s.body, id); });
  }

  /// Adds a vector with a part for each of `containers`, and calls `link(part, container)`.
  template <class Link>
  int add_joined(const list<int>& containers, const Link& link) {
    std::int64_t size = 0;
    for (const int id : containers) size += product(program_.variables[id].shape);
    const int joined = formulas_.add_variable(role::global, element_type::f64, {size});
    std::int64_t first = 0;
    for (const int id : containers) {
      const formula x = formulas_.name(id);
      const std::int64_t length = product(x->shape);
      if (length > 0) link(slice(formulas_.name(joined), 0, first, length, 1), x);
      first += length;
    }
    return joined;
  }

  void add_statements(program_kind kind) {
    if (kind == program_kind::regions) return add_regions();
    add_expressions();
  }

  void add_expressions() {
    depth_ = 3;
    add_container(shape_);
    add_container(formulas_.any_shape());
    list<statement> body = statements(static_cast<int>(roll_.between(1, 3)), 0);
    for (int left = roll_.below(2); left >= 0; --left) {
      const formula value = formulas_.exactly(formulas_.any_shape(), depth_);
      const int result = formulas_.add_variable(role::global, value->type, value->shape);
      body.push_back({.target = result, .value = value});
    }
    program_.statements =
        roll_.chance(60) ? list<statement>{{.kind = action::fuse, .body = body}} : body;
  }

  void add_regions() {
    depth_ = 2;
    formulas_.mixes_rows = roll_.chance(70);
    add_container(shape_);
    for (int left = roll_.below(3); left >= 0; --left) {
      add_container(formulas_.mixes_rows ? formulas_.any_shape()
                                         : shape_.part(0, roll_.below(shape_.count() + 1)));
    }
    const bool fused = roll_.chance(30);
    list<statement> body = statements(fused ? roll_.below(3) : 0, 0);
    body.push_back(loop(2));
    body.append(statements(fused ? roll_.below(2) : 0, 1));
    program_.statements = fused ? list<statement>{{.kind = action::fuse, .body = body}} : body;
  }

  void add_container(const dims& shape) {
    formulas_.visible.push_back(formulas_.add_variable(role::global, formulas_.any_type(), shape));
  }

  int any_container() {
    for (;;) {
      const int id = roll_.among(formulas_.visible);
      const role kind = program_.variables[id].kind;
      if (kind == role::global || kind == role::local) return id;
    }
  }

  /// `nesting` is how many regions may still open inside.
  list<statement> statements(int count, int nesting) {
    list<statement> body;
    while (body.count() < count) {
      const int choice = roll_.below(nesting > 0 ? 100 : 80);
      body.push_back(choice < 20   ? declaration()
                     : choice < 55 ? assignment()
                     : choice < 80 ? partial_write()
                     : choice < 90 ? conditional(nesting - 1)
                                   : loop(nesting - 1));
    }
    return body;
  }

  statement declaration() {
    const formula value = roll_.chance(30) && formulas_.mixes_rows
                              ? place_in(any_container())
                              : formulas_.exactly(formulas_.name(any_container())->shape, depth_);
    const role kind = roll_.chance(50) ? role::lazy : role::local;
    formulas_.visible.push_back(formulas_.add_variable(kind, value->type, value->shape));
    return {.kind = action::declare, .target = formulas_.visible.back(), .value = value};
  }

  /// Often the old value takes part, so that no step's mistake is overwritten by the next.
  formula new_value(const formula& old) {
    formula value = formulas_.within(old->shape, depth_ - roll_.below(2));
    // Only a slope that depends on the old value shows whether a backward pass restored that.
    if (formulas_.differentiable && old->type == element_type::f64 && roll_.chance(50)) {
      const formula factor = map(operation::tanh, old->type, {old});
      return map(operation::add, old->type,
                 {old, map(operation::multiply, old->type, {factor, value})});
    }
    if (roll_.chance(40)) return value;
    if (old->type == element_type::boolean) return map(operation::bit_xor, old->type, {old, value});
    return map(operation::add, std::max({old->type, value->type, element_type::i32}), {old, value});
  }

  statement assignment() {
    const int target = any_container();
    return {.target = target, .value = new_value(formulas_.name(target))};
  }

  statement partial_write() {
    const int target = any_container();
    const formula place = place_in(target);
    if (place->kind == form::name) return assignment();
    return {.kind = action::write, .target = target, .value = new_value(place), .place = place};
  }

  /// Views of a container that show no element twice.
  formula place_in(int container) {
    formula x = formulas_.name(container);
    const int first = formulas_.mixes_rows ? 0 : 1;
    for (int left = roll_.below(2); left >= 0 && x->shape.count() > first; --left) {
      const int axis = roll_.chance(50) ? first : first + roll_.below(x->shape.count() - first);
      const std::int64_t extent = x->shape[axis];
      const std::int64_t length = roll_.between(extent / 2, extent);
      const int choice = roll_.below(formulas_.mixes_rows ? 100 : 70);
      if (choice < 50) {
        x = formulas_.indexed(x, axis, 1);
      } else if (choice < 70) {
        x = formulas_.sliced(x, axis, length);
      } else if (choice < 80) {
        x = block(x, axis, formulas_.index({}, extent, 0), length);
      } else if (choice < 88) {
        x = take(x, axis, distinct_indices(length, extent));
      } else {
        x = choice < 96 ? permute(x, roll_.order(x->shape.count()))
                        : reshape(x, {product(x->shape)});
      }
    }
    return x;
  }

  /// Steps by a prime that divides no extent. One index may be -1, and one past the end.
  formula distinct_indices(std::int64_t count, std::int64_t extent) {
    const formula steps = map(operation::multiply, {iota({count}), whole(1'000'003)});
    return map(operation::subtract, {map(operation::modulo, {steps, whole(extent + 2)}), whole(1)});
  }

  statement conditional(int nesting) {
    const list<int> outside = formulas_.visible;
    statement made{.kind = action::when, .value = formulas_.condition({}, 1)};
    made.body = statements(1 + roll_.below(2), nesting);
    formulas_.visible = outside;
    return made;
  }

  /// Some loops outlast the first batch of a replay.
  statement loop(int nesting) {
    const list<int> outside = formulas_.visible;
    const bool brief = nesting < 2 || product(shape_) > 2000;
    const std::int64_t most =
        roll_.among(brief ? dims{0, 2, 2, 3, 3} : dims{0, 1, 2, 3, 4, 5, 6, 11});
    statement made{.kind = action::loop, .value = whole(most)};
    if (roll_.chance(20)) {
      made.value = map(operation::minimum, {formulas_.index({}, most + 1, 0), made.value});
    }
    made.counter = formulas_.add_variable(role::counter, element_type::i64, {});
    formulas_.visible.push_back(made.counter);
    made.body = statements(1 + roll_.below(nesting + 2), nesting);
    if (roll_.chance(30)) {
      const formula early =
          map(operation::less, {formulas_.name(made.counter), whole(roll_.between(0, most))});
      made.goes_on =
          map(operation::logical_or, element_type::boolean, {early, formulas_.condition({}, 1)});
    }
    formulas_.visible = outside;
    if (roll_.chance(50)) made.target = formulas_.add_variable(role::global, element_type::i64, {});
    return made;
  }

  dice& roll_;
  dims shape_;
  int depth_ = 0;
  program program_;
  formula_generator formulas_;
};

bool is_telling(const example& candidate) {
  bool changes = false;
  for (int id = 0; id < candidate.expected.count(); ++id) {
    const cells& before = candidate.source.variables[id].initial;
    const cells& after = candidate.expected[id];
    int vague = 0;
    for (int i = 0; i < before.count(); ++i) {
      vague += after[i].slack > 1e-3L * (1 + std::abs(after[i].value)) ? 1 : 0;
      changes |= std::abs(after[i].value - before[i].value) > 0;
    }
    if (vague > before.count() / 4) return false;
  }
  return changes;
}

void cut_loops_to_one_step(list<statement>& body) {
  for (statement& each : body) {
    if (each.kind == action::loop) each.value = map(operation::minimum, {each.value, whole(1)});
    cut_loops_to_one_step(each.body);
  }
}

/// Whether some slope comes from a later step of a loop than its first.
bool depends_on_later_steps(const gradient_example& candidate) {
  vector_function brief = candidate.f;
  cut_loops_to_one_step(brief.source.statements);
  return !std::ranges::equal(candidate.slopes, slopes_on_host(brief, candidate.tangent),
                             may_be_equal);
}

}  // namespace

example random_example(program_kind kind, program_size size, std::uint64_t seed) {
  dice roll(seed * 2 + static_cast<std::uint64_t>(kind));
  for (;;) {
    example made{program_generator(roll, size).any_program(kind), {}};
    made.expected = run_on_host(made.source);
    if (is_telling(made)) return made;
  }
}

gradient_example random_gradient_example(program_kind kind, program_size size, std::uint64_t seed) {
  dice roll(seed * 2 + static_cast<std::uint64_t>(kind));
  for (;;) {
    vector_function f = program_generator(roll, size).any_function(kind);
    const auto direction_for = [&](int id) {
      return values_of(roll.fractions(product(f.source.variables[id].shape)));
    };
    const doubles tangent = direction_for(f.argument);
    const doubles cotangent = direction_for(f.result);
    const cells slopes = slopes_on_host(f, tangent);
    if (std::ranges::none_of(slopes, is_nonzero)) continue;
    gradient_example made{std::move(f), tangent, cotangent, slopes};
    if (kind == program_kind::expressions || depends_on_later_steps(made)) return made;
  }
}

}  // namespace sinew::test
