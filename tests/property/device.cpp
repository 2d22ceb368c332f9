// Runs a program through the library. Element types and ranks are erased as well as the tree:
// `expr<T, Rank>` for each of them would take minutes to compile. So formulas go straight onto
// the tape, as the typed nodes put them there, and tests/expr checks those nodes.
#include <cstring>

#include "property/formulas.hpp"
#include "property/host_arithmetic.hpp"
#include "sinew/expr/gradients.hpp"
#include "sinew/expr/host.hpp"
#include "sinew/expr/regions.hpp"
#include "sinew/expr/views.hpp"

namespace sinew::test {
namespace {

namespace op = detail::op;
using detail::recorder;

/// A formula that owns the values its names had when it was written.
struct erased_expression {
  const formula_data* source = nullptr;
  detail::snapshot value{};
  list<erased_expression> operands{};
  std::shared_ptr<const erased_expression> named{};
  std::uint64_t identity = detail::new_identity();

  int record(recorder& tape, bool temporary, bool as_place = false) const {
    const formula_data& f = *source;
    if (named) return named->record(tape, false);
    if (f.kind == form::name) return leaf(tape, f.shape, temporary, as_place);
    if (f.kind == form::row) return row(tape, temporary, as_place);
    list<int> x;
    for (const erased_expression& each : operands)
      x.push_back(each.record(tape, temporary, as_place && x.empty()));
    const auto add = [&](const auto& op) { return tape.add(op, f.type, f.shape, x); };
    switch (f.kind) {
      case form::number:
        return number(tape);
      case form::iota:
        return add(op::position{});
      case form::map:
        for (int i = f.op == operation::select ? 1 : 0; i < x.count(); ++i)
          x[i] = tape.add(op::cast{}, f.work, f.operands[i]->shape, {x[i]});
        return add(op::map{f.op});
      case form::convert:
        return add(op::cast{});
      case form::reshape:
        return add(op::reshape{});
      case form::permute: {
        dims places;
        for (int a = 0; a < f.order.count(); ++a) places.push_back(f.order.find(a));
        return add(op::permute{places});
      }
      case form::take:
      case form::take_along:
        return add(op::gather{f.axis, f.kind == form::take_along});
      case form::reduce:
        return reduction(tape, x);
      default:
        x.append(offset_and_fill(tape));
        return add(op::range{f.axis, f.step, f.border});
    }
  }

 private:
  int leaf(recorder& tape, const dims& shape, bool temporary, bool as_place) const {
    if (!as_place) return tape.read(value, source->type, shape, temporary);
    tape.count_temporary(value);
    return tape.add(op::target{}, source->type, shape);
  }

  int row(recorder& tape, bool temporary, bool as_place) const {
    const formula_data& f = *source;
    const dims& whole = f.operands[0]->shape;
    const dims length{product(f.shape)};
    const int all = operands[0].leaf(tape, {product(whole)}, temporary, as_place);
    const int first = tape.number(identity, element_type::index, f.offset,
                                  {.greatest = whole[0] - 1, .unit = length[0]});
    const int part = tape.add(op::range{}, f.type, length, {all, first});
    return tape.add(op::reshape{}, f.type, f.shape, {part});
  }

  int number(recorder& tape) const {
    std::int64_t bytes = 0;
    with_type(source->type, [&]<class T>(T) {
      const auto typed = static_cast<T>(source->value);
      std::memcpy(&bytes, &typed, sizeof typed);
    });
    return tape.number(identity, source->type, bytes);
  }

  list<int> offset_and_fill(recorder& tape) const {
    const formula_data& f = *source;
    if (f.kind == form::block) return {};
    const dims& from = f.operands[0]->shape;
    const std::int64_t extent = from[f.axis];
    if (f.kind == form::shift)
      return {detail::bound(f.offset, -extent, extent).record(tape, true), number(tape)};
    const std::int64_t reach = std::max<std::int64_t>(f.shape[f.axis] - 1, 0) * f.step;
    return {detail::offset_within(f.offset, std::max<std::int64_t>(-reach, 0),
                                  extent - 1 - std::max<std::int64_t>(reach, 0), product(from))
                .record(tape, true)};
  }

  int reduction(recorder& tape, list<int> x) const {
    const formula_data& f = *source;
    const element_type type = f.operands[0]->type;
    dims axes;
    for (int a = 0; a < f.operands[0]->shape.count(); ++a) {
      if ((f.axes >> a & 1U) != 0) axes.push_back(a);
    }
    if (f.keep > 0) return ranking(tape, x, static_cast<int>(axes[0]));
    if (f.reducer == reducer_kind::mean) return tape.add(op::mean{axes}, f.type, f.shape, x);
    if (f.reducer == reducer_kind::variance)
      return tape.add(op::variance{axes}, f.type, f.shape, x);
    if (f.reducer == reducer_kind::custom) {
      const int left = tape.add(op::argument{0}, type, {});
      const int right = tape.add(op::argument{1}, type, {});
      x.append({number(tape), tape.add(op::map{operation::bit_xor}, type, {}, {left, right})});
    }
    const int all = tape.add(op::reduce{f.reducer, axes}, type, f.shape, x);
    return tape.add(op::component{f.positions}, f.type, f.shape, {all});
  }

  /// The ranked axis becomes the last.
  int ranking(recorder& tape, const list<int>& x, int axis) const {
    const formula_data& f = *source;
    const op::top_k best{axis, f.keep, f.reducer == reducer_kind::largest, f.positions};
    const int ranked = tape.add(best, f.type, with_extent(f.operands[0]->shape, axis, f.keep), x);
    dims places;
    for (int a = 0; a < f.shape.count(); ++a)
      places.push_back(a == axis ? f.shape.count() - 1 : a - (a > axis ? 1 : 0));
    return tape.add(op::permute{places}, f.type, f.shape, {ranked});
  }
};

/// A formula with its type and rank again, as the public functions take it.
template <class T, int Rank = 0>
class typed_formula
    : public detail::array_interface<typed_formula<T, Rank>, T, detail::extents::unknown(Rank)> {
 public:
  explicit typed_formula(erased_expression e, const detail::extents& shape = {})
      : typed_formula::array_interface(shape), e_(std::move(e)) {}
  int record(recorder& tape, bool temporary) const { return e_.record(tape, temporary); }

 private:
  erased_expression e_;
};

class erased_container {
 public:
  explicit erased_container(const variable& from) : type_(from.type), shape_(from.shape) {
    std::string bytes;
    for (const cell& each : from.initial) {
      with_type(type_, [&]<class T>(T) {
        const auto typed = static_cast<T>(each.value);
        bytes.append(reinterpret_cast<const char*>(&typed), sizeof typed);
      });
    }
    data_ = detail::uploaded_storage(bytes.data(), bytes.size());
    if (detail::open_region != nullptr) detail::declare_in_region(target());
  }
  erased_container(const erased_container&) = delete;
  erased_container& operator=(const erased_container&) = delete;
  ~erased_container() {
    if (detail::open_region != nullptr) detail::forget_in_region(&data_);
  }

  detail::snapshot value() {
    return detail::open_region != nullptr ? detail::traced_value(target())
                                          : detail::snapshot{data_};
  }

  template <class Expression>
  void assign(const Expression& e) {
    const detail::statement now;
    const int value = e.record(now.tape(), true);
    now.assign(target(), now.tape().add(op::cast{}, type_, shape_, {value}), shape_);
  }

  void write(const erased_expression& place, const erased_expression& e) {
    const detail::statement now;
    recorder& tape = now.tape();
    const int written =
        tape.add(op::write{}, type_, shape_,
                 {now.value_of(target()), place.record(tape, true, true), e.record(tape, true)});
    now.assign(target(), written, shape_);
  }

  cells read() {
    if (!data_) return {};
    return with_type(type_, [&]<class T>(T) {
      // A `bool` is read as its byte, which must be 0 or 1.
      list<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>> typed(
          static_cast<std::size_t>(product(shape_)));
      detail::read_bytes(*data_, 0, typed.begin(), typed.size() * sizeof(T));
      cells all;
      for (const auto each : typed) all.push_back({static_cast<real>(each)});
      return all;
    });
  }

 private:
  detail::container_ref target() { return {&data_, type_, shape_}; }

  element_type type_;
  dims shape_;
  detail::storage_ref data_;
};

class interpreter {
 public:
  explicit interpreter(const program& source) : source_(source), slots_(source.variables.size()) {
    for (int i = 0; i < slots_.count(); ++i) {
      if (source.variables[i].kind == role::global)
        slots_[i].container = std::make_shared<erased_container>(source.variables[i]);
    }
  }

  /// Gives `last`, if there is one, as it stands before the names of `body` go out of scope.
  erased_expression run(const list<statement>& body, const formula& last = {}) {
    for (const statement& each : body) run(each);
    erased_expression result = last ? written(*last) : erased_expression();
    for (const statement& each : body) {
      if (each.kind == action::declare) slots_[each.target] = {};
    }
    return result;
  }

  /// Runs the program as `f`, with `x` for its argument.
  vector<double> call(const vector_function& f, const vector<double>& x) {
    slots_[f.argument].container->assign(x.to_node());
    const dims& shape = source_.variables[f.result].shape;
    const formula result =
        made({.kind = form::name, .type = element_type::f64, .shape = shape, .name = f.result});
    detail::extents length = detail::extents::unknown(1);
    length[0] = shape[0];
    return typed_formula<double, 1>(run(source_.statements, result), length);
  }

  outcome read() {
    outcome all;
    for (const slot& each : slots_)
      all.push_back(each.container ? each.container->read() : cells());
    return all;
  }

 private:
  struct slot {
    std::shared_ptr<erased_container> container;
    std::shared_ptr<const erased_expression> lazy;
    detail::snapshot counter;
  };

  erased_expression written(const formula_data& f) {
    erased_expression made{&f};
    for (const formula& each : f.operands) made.operands.push_back(written(*each));
    if (f.kind != form::name) return made;
    const slot& from = slots_[f.name];
    made.named = from.lazy;
    made.value = from.container ? from.container->value() : from.counter;
    return made;
  }

  void run(const statement& s) {
    switch (s.kind) {
      case action::declare:
        if (source_.variables[s.target].kind == role::lazy) {
          slots_[s.target].lazy = std::make_shared<erased_expression>(written(*s.value));
          return;
        }
        slots_[s.target].container =
            std::make_shared<erased_container>(source_.variables[s.target]);
        [[fallthrough]];
      case action::assign:
        return slots_[s.target].container->assign(written(*s.value));
      case action::write:
        return slots_[s.target].container->write(written(*s.place), written(*s.value));
      case action::fuse:
        return fuse([&] { run(s.body); });
      case action::when:
        return when(typed_formula<bool>(written(*s.value)), [&] { run(s.body); });
      case action::loop:
        if (s.value->kind == form::number)
          return run_loop(s, static_cast<std::int64_t>(s.value->value));
        return run_loop(s, typed_formula<std::int64_t>(written(*s.value)));
    }
  }

  template <class Count>
  void run_loop(const statement& s, const Count& count) {
    const auto step = [&](const auto& t) {
      slots_[s.counter].counter = t.source();
      return typed_formula<bool>(run(s.body, s.goes_on));
    };
    const scalar<std::int64_t> steps =
        s.goes_on ? loop(count, step) : loop(count, [&](const auto& t) { step(t); });
    if (s.target >= 0) slots_[s.target].container->assign(steps.to_node());
  }

  const program& source_;
  list<slot> slots_;
};

vector<double> uploaded(const doubles& all) { return vector<double>(std::ssize(all), all); }

cells downloaded(const vector<double>& x) {
  cells all;
  for (const double each : to_vector(x)) all.push_back({each});
  return all;
}

vector<double> initial_of(const vector_function& f, int variable) {
  return uploaded(values_of(f.source.variables[variable].initial));
}

auto masked(const vector_function& f, const doubles& mask) {
  return [&f, mask = uploaded(mask)](const vector<double>& x) {
    return vector<double>(where(mask != 0, interpreter(f.source).call(f, x), 0));
  };
}

}  // namespace

outcome run_on_device(const program& source) {
  interpreter machine(source);
  machine.run(source.statements);
  return machine.read();
}

cells jvp_on_device(const vector_function& f, const doubles& mask, const doubles& tangent) {
  return downloaded(jvp(masked(f, mask), initial_of(f, f.argument), uploaded(tangent)));
}

cells vjp_on_device(const vector_function& f, const doubles& mask, const doubles& cotangent) {
  return downloaded(vjp(masked(f, mask), initial_of(f, f.argument), uploaded(cotangent)));
}

std::string derivative_plans_of(const vector_function& f) {
  const auto whole = masked(f, doubles(f.source.variables[f.result].initial.size(), 1));
  const vector<double> x = initial_of(f, f.argument);
  return explain(jvp(whole, x, x)) + explain(vjp(whole, x, initial_of(f, f.result)));
}

std::string plan_of(const program& source) {
  interpreter machine(source);
  return explain([&] { machine.run(source.statements); });
}

}  // namespace sinew::test
