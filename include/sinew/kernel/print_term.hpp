// Prints the OpenCL C expression of one term. Only this file knows the syntax of masks, conversions
// and vectors.
#pragma once

#include <string>

#include "sinew/kernel/intrinsics.hpp"
#include "sinew/kernel/symbols.hpp"

namespace sinew::detail {

class term_printer {
 public:
  term_printer(symbols& names, const array_table& arrays, const device_traits& traits)
      : names_(names), arrays_(arrays), traits_(traits) {}

  /// The source of each helper that the printed terms call.
  [[nodiscard]] const list<std::string>& helpers() const { return helpers_; }
  [[nodiscard]] bool uses_subgroups() const { return uses_subgroups_; }

  /// Fills in the placeholders of `form`, and adds its helper to the kernel.
  std::string expand(spelling form, element_type type, int width,
                     const list<std::string>& operands) {
    if (form.helper != nullptr) {
      const int known = expanded_.count();
      if (expanded_.include({form.helper, type, width}) == known)
        helpers_.include(fill(form.helper, type, width, {}));
    }
    return fill(form.pattern, type, width, operands);
  }

  std::string expand(intrinsic which, element_type type, const list<std::string>& operands,
                     int width = 1) {
    const intrinsic_row& row = row_of(which);
    if (row.ptx_helper != nullptr) {
      uses_subgroups_ = traits_.ptx_level == 0;
      helpers_.include(uses_subgroups_ ? helper::subgroup : row.ptx_helper);
    }
    return expand(row.call, type, width, operands);
  }

  std::string operator()(term value) {
    const terms& x = value->operands;
    switch (value->kind) {
      case term_kind::affine:
        return affine(value);
      case term_kind::quotient:
        return spell("as_$T(as_$U($0) / as_$U($1))", value);
      case term_kind::modulo:
        return spell("as_$T(as_$U($0) % as_$U($1))", value);
      case term_kind::clamp:
        return x[0]->type == element_type::index
                   ? expand("clamp($0, ($T)(0), $1 - 1)", value->type, value->width,
                            extreme_operands(value))
                   : converted(bounds_test(value, " ? $0 : ($T)(0)"), value, "");
      case term_kind::inside:
        return as_mask(bounds_test(value, ""), value);
      case term_kind::wrap:
        return spell(x[0]->low >= -x[1]->low && x[0]->high < 2 * x[1]->low
                         ? "$0 < 0 ? $0 + $1 : $0 >= $1 ? $0 - $1 : $0"
                         : "($0 % $1 + $1) % $1",
                     value);
      case term_kind::narrow:
      case term_kind::cast:
        return conversion(value);
      case term_kind::apply:
        return operation_of(value);
      case term_kind::load:
        return load_text(value);
      case term_kind::pick:
        return pick_text(value);
      case term_kind::checked:
        return names_(x[0]);
      default:
        return expand(intrinsic_of(value), value->type, operand_names(value, widest(x)),
                      value->width);
    }
  }

  /// Returns the qualifier for memory that threads share. `volatile` stops a driver from repeating
  /// a load.
  [[nodiscard]] const char* shared_qualifier() const {
    return traits_.faults.repeats_loads && traits_.gpu_schedules ? "volatile " : "";
  }

  /// Returns an lvalue for the vector at `position`, or an empty string if alignment forbids one.
  std::string vector_lvalue(int array, term position, int width, access_kind kind) {
    const array_info& info = arrays_[array];
    const bool own = info.space == memory_space::registers;
    if (!traits_.is_cpu && (own || linear(position).divisor() % width != 0)) return "";
    const int words = words_in_access(array, width);
    const std::string pointer = fmt::format(
        "({}{}{} {}*)({} + {})", kind == access_kind::write ? "" : "const ",
        own ? "" : shared_qualifier(),
        own                                 ? "private"
        : info.space == memory_space::local ? "local"
                                            : "global",
        expand(traits_.is_cpu ? spelling("unaligned_$T", helper::unaligned) : spelling("$T"),
               words > 0 ? element_type::u32 : in_memory(info.type), words > 0 ? words : width, {}),
        names_.array(array), names_(position));
    return traits_.is_cpu ? '(' + pointer + ")->lanes" : '*' + pointer;
  }

  /// NVIDIA's loads and stores take four lanes at most, so a longer vector is accessed as words.
  [[nodiscard]] int words_in_access(int array, int width) const {
    const int bytes = bytes_of(arrays_[array].type);
    return !traits_.is_cpu && width > 4 && bytes < 4 ? width * bytes / 4 : 0;
  }

  std::string load_vector(int array, term position, int width) {
    std::string whole = vector_lvalue(array, position, width, access_kind::read);
    if (!whole.empty() && words_in_access(array, width) > 0)
      whole = fmt::format("as_{}({})", names_.stored_type(arrays_[array].type, width), whole);
    return !whole.empty()
               ? whole
               : fmt::format("vload{}(0, {} + {})", width, names_.array(array), names_(position));
  }

  /// Returns `condition` converted to lanes as wide as those of `type`, as `select` requires.
  std::string selector(term condition, element_type type) {
    const auto bytes = static_cast<std::size_t>(bytes_of(names_.concrete(type)));
    if (condition->width == 1 || bytes == 4 || type == element_type::boolean)
      return names_(condition);
    const std::string mask =
        fmt::format("convert_{}({})", names_.type(integer_type(bytes, true), condition->width),
                    names_(condition));
    return bytes == 8 && traits_.faults.misreads_widened_signs ? '(' + mask + " != 0)" : mask;
  }

 private:
  list<std::string> operand_names(term value, int width) {
    list<std::string> all;
    for (const term each : value->operands)
      all.push_back(each->width > 1 ? names_(each) : names_(each, width));
    return all;
  }

  std::string spell(spelling form, term value) {
    return expand(form, value->operands.back()->type, value->width,
                  operand_names(value, value->width));
  }

  std::string fill(std::string_view pattern, element_type type, int width,
                   const list<std::string>& operands) {
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] != '$') {
        text += pattern[i];
        continue;
      }
      const char key = pattern[++i];
      const auto bytes = static_cast<std::size_t>(bytes_of(names_.concrete(type)));
      if (key == 'T') text += names_.type(type, width);
      if (key == 'U') text += names_.type(integer_type(bytes, false), width);
      if (key == 'S') text += names_.type(integer_type(bytes, true), width);
      if (key == 'P') text += bytes == 8 ? "atom" : "atomic";
      if (key == 'I') text += names_.type(element_type::i32, width);
      if (key == 'F') text += device_fence(traits_);
      if (key == 'W' && width > 1) text += std::to_string(width);
      if (key == 'A' && width > 1) text += "any";
      if (key >= '0' && key <= '9') text += operands[key - '0'];
    }
    return text;
  }

  /// A vector comparison has lanes as wide as its operands, and a mask has lanes of int.
  std::string as_mask(const std::string& test, term value) {
    const element_type compared = names_.concrete(value->operands[0]->type);
    if (value->width == 1 || bytes_of(compared) == 4 || compared == element_type::boolean)
      return test;
    return fmt::format("convert_int{}({})", value->width, test);
  }

  std::string affine(term value) {
    std::string text;
    const auto add = [&](amount scale, const std::string& atom) {
      const bool negative = scale.value < 0 && (scale.fixed || !atom.empty());
      if (negative) scale = scale * -1;
      text += text.empty() ? (negative ? "-" : "") : negative ? " - " : " + ";
      text += atom.empty()                      ? names_.size(scale)
              : scale.fixed && scale.value == 1 ? atom
                                                : atom + " * " + names_.size(scale);
    };
    for (int i = 0; i < value->operands.count(); ++i)
      add(value->amounts[i], names_(value->operands[i]));
    if (value->amounts.back().value != 0) add(value->amounts.back(), "");
    return text;
  }

  /// One unsigned comparison tests both ends. `rest` follows it.
  std::string bounds_test(term value, const std::string& rest) {
    return fill("as_$U($0) < ($U)($1)" + rest, value->operands[0]->type, value->width,
                {names_(value->operands[0]), names_(value->operands[1])});
  }

  std::string converted(const std::string& text, term to, std::string_view mode) {
    const std::string type = names_.type(to->type, to->width);
    if (to->width == 1 && mode.empty()) return fmt::format("({})({})", type, text);
    return fmt::format("convert_{}{}({})", type, mode, text);
  }

  std::string conversion(term value) {
    const term from = value->operands[0];
    if (value->type == element_type::bf16 && from->type == element_type::f32 &&
        traits_.ptx_level >= 80)
      return lane_by_lane({"straight_to_bfloat16($0)", helper::straight_bfloat16}, from,
                          value->type);
    if (is_half(from->type) || is_half(value->type)) {
      const std::string function = is_half(from->type) ? fmt::format("from_{}", name_of(from->type))
                                                       : fmt::format("to_{}", name_of(value->type));
      return expand({"$0_$T($1)", helper::half_floats}, element_type::f32, value->width,
                    {function, widened(from->type) == element_type::f32 ? names_(from)
                                                                        : rounded_to_odd(from)});
    }
    return converted(names_(from), value,
                     is_floating(from->type) && !is_floating(value->type) ? "_sat" : "");
  }

  std::string rounded_to_odd(term value) {
    helpers_.include(
        fill(helper::round_to_odd, value->type, 1, {is_floating(value->type) ? "1" : "0"}));
    return lane_by_lane("round_to_odd_$T($0)", value, element_type::f32);
  }

  std::string operation_of(term value) {
    const operation_row& row = row_of(value->op);
    const element_type type = value->operands.back()->type;
    const bool is_signed = is_signed_integer(names_.concrete(type));
    std::size_t column = is_floating(type) ? 0 : is_signed ? 1 : 2;
    while (*row.spellings[column].pattern == '\0') --column;
    const spelling form = row.spellings[column];
    list<std::string> x =
        is_extreme(value) ? extreme_operands(value) : operand_names(value, value->width);
    if (value->op == operation::select) x[0] = selector(value->operands[0], value->type);
    if (const operation_variant* variant = variant_of(value->op, type, traits_)) {
      expand({"", variant->builds_on}, type, value->width, {});
      return variant->is_ptx() ? lane_by_lane(variant->call, value->operands[0], type)
                               : spell(variant->call, value);
    }
    const bool is_fmod = value->op == operation::fmod || value->op == operation::modulo;
    if (is_fmod && is_floating(type) && traits_.is_cpu) {
      const std::string library = library_function(operation::fmod, type, value->width);
      helpers_.include(fill(helper::scaled_fmod, type, value->width, {library}));
      return spell("scaled_fmod_$T($0, $1)", value);
    }
    const bool inexact = row.rule == type_rule::inexact || row.rule == type_rule::power;
    if (inexact && is_floating(type) && traits_.is_cpu && value->width < full_width) {
      return at_full_width(form, value, x);
    }
    const std::string text = isolated(value->op, form, type, value->width, x);
    return gives_bool(value->op) ? as_mask(text, value) : text;
  }

  static bool is_extreme(term value) {
    return value->kind == term_kind::apply &&
           (value->op == operation::minimum || value->op == operation::maximum);
  }

  /// Returns the operands of a minimum, a maximum or a clamp. If the driver may drop a negation, an
  /// opaque zero is added to each operand that could be one.
  list<std::string> extreme_operands(term value) {
    list<std::string> x = operand_names(value, value->width);
    const element_type type = names_.concrete(value->type);
    if (!traits_.faults.loses_negations || (type != element_type::i32 && type != element_type::u32))
      return x;
    for (int i = 0; i < x.count(); ++i) {
      if (!may_be_negation(value->operands[i])) continue;
      x[i] = expand("as_$T(as_$U($0) + ($U)($1))", type, value->width,
                    {x[i], names_.size(amount(0, false))});
    }
    return x;
  }

  static bool may_be_negation(term value) {
    if (value->operands.empty() || is_extreme(value)) return false;
    using enum term_kind;
    if (value->kind == affine) {
      for (int i = 0; i < value->operands.count(); ++i) {
        if (value->amounts[i].value < 0 || may_be_negation(value->operands[i])) return true;
      }
      return false;
    }
    if (value->kind == narrow) return may_be_negation(value->operands[0]);
    return value->kind != load && value->type != element_type::index;
  }

  [[nodiscard]] bool needs_isolation(operation op, element_type type, int width) const {
    return traits_.is_cpu && width > 1 && isolating_helper(op, type) != nullptr;
  }

  /// Returns the name of the function for `op`: OpenCL's own, or a wrapper in which no lane's
  /// result depends on another lane.
  std::string library_function(operation op, element_type type, int width) {
    const char* name = row_of(op).name;
    if (!needs_isolation(op, type, width)) return name;
    helpers_.include(fill(isolating_helper(op, type), type, width, {name}));
    return fmt::format("isolated_{}_{}", name, names_.type(type, width));
  }

  /// Expands `form`, or calls the isolating wrapper of `op` where it needs one.
  std::string isolated(operation op, spelling form, element_type type, int width,
                       const list<std::string>& x) {
    if (!needs_isolation(op, type, width)) return expand(form, type, width, x);
    return library_function(op, type, width) +
           fill(x.count() == 1 ? "($0)" : "($0, $1)", type, width, x);
  }

  /// Applies `form`, which takes a scalar and gives a `result`, to each lane of `operand`.
  std::string lane_by_lane(spelling form, term operand, element_type result) {
    std::string lanes;
    for (int lane = 0; lane < operand->width; ++lane)
      lanes +=
          (lane == 0 ? "" : ", ") + expand(form, operand->type, 1, {names_.lane(operand, lane)});
    return operand->width == 1
               ? lanes
               : fmt::format("({})({})", names_.type(result, operand->width), lanes);
  }

  /// A CPU's maths functions round differently at each width, so they are all called at one.
  static constexpr int full_width = 16;

  std::string at_full_width(spelling form, term value, list<std::string> x) {
    for (std::string& operand : x) {
      std::string copies = operand;
      for (int i = value->width; value->width > 1 && i < full_width; i += value->width) {
        copies += ", " + operand;
      }
      operand = fmt::format("({})({})", names_.type(value->type, full_width), copies);
    }
    return fmt::format("({}).s{}", isolated(value->op, form, value->type, full_width, x),
                       std::string_view("01234567", static_cast<std::size_t>(value->width)));
  }

  std::string load_text(term value) {
    const int array = static_cast<int>(value->value);
    const term position = value->operands[0];
    const std::string name = names_.array(array);
    const std::string stored = names_.stored_type(value->type, value->width);
    std::string text;
    if (value->width == 1) {
      text = fmt::format("{}[{}]", name, names_(position));
    } else if (position->width == 1 && !arrays_[array].between_groups) {
      text = load_vector(array, position, value->width);
    } else {
      for (int lane = 0; lane < value->width; ++lane) {
        const std::string offset = position->width == 1 ? fmt::format(" + {}", lane) : "";
        text += fmt::format("{}{}[{}{}]", lane == 0 ? "" : ", ", name, names_.lane(position, lane),
                            offset);
      }
      text = fmt::format("({})({})", stored, text);
    }
    if (const term predicate = predicate_of(value)) {
      text = fmt::format("({} ? {} : ({})(0))", names_(predicate), text, stored);
    }
    if (value->type != element_type::boolean) return text;
    return value->width == 1
               ? text + " != 0"
               : fmt::format("convert_int{}({} != ({})(0))", value->width, text, stored);
  }

  /// Whether `value` takes only whole pairs of half floats. NVIDIA's compiler would load their
  /// vectors in pieces, to get at each lane.
  [[nodiscard]] bool picks_words(term value) const {
    const list<amount>& lanes = value->amounts;
    bool whole = traits_.ptx_level > 0 && is_half(value->type) && value->width >= 4 &&
                 value->operands[0]->width >= 4;
    for (int i = 0; whole && i < lanes.count(); i += 2)
      whole = lanes[i].value % 2 == 0 && lanes[i + 1].value == lanes[i].value + 1;
    return whole;
  }

  std::string word_pick_text(term value) {
    const int each = value->operands[0]->width;
    std::string words;
    for (int i = 0; i < value->width; i += 2) {
      const std::int64_t lane = value->amounts[i].value;
      words += fmt::format("{}as_uint{}({}).s{}", i == 0 ? "" : ", ", each / 2,
                           names_(value->operands[lane / each]), lane % each / 2);
    }
    return fmt::format("as_{}((uint{})({}))", names_.type(value->type, value->width),
                       value->width / 2, words);
  }

  std::string pick_text(term value) {
    const int each = value->operands[0]->width;
    if (picks_words(value)) return word_pick_text(value);
    if (value->operands.count() == 1 && each > 1) {
      std::string text = '(' + names_(value->operands[0]) + ").s";
      for (const amount& lane : value->amounts) text += fmt::format("{:x}", lane.value);
      return text;
    }
    std::string lanes;
    for (const amount& lane : value->amounts) {
      lanes += lanes.empty() ? "" : ", ";
      lanes += names_.lane(value->operands[lane.value / each], static_cast<int>(lane.value % each));
    }
    return fmt::format("({})({})", names_.type(value->type, value->width), lanes);
  }

  struct helper_instance {
    const char* source;
    element_type type;
    int width;
    bool operator==(const helper_instance&) const = default;
  };

  symbols& names_;
  const array_table& arrays_;
  const device_traits& traits_;
  list<std::string> helpers_;
  list<helper_instance> expanded_;  ///< avoids expanding a long source at each call
  bool uses_subgroups_ = false;
};

}  // namespace sinew::detail
